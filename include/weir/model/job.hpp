#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>

namespace weir::model {

/// What a response means for the source that gave it. Only an outage counts against a breaker.
enum class Reply : std::uint8_t { answer, throttled, outage, quota_spent, bad_credentials, bad_input };
inline constexpr std::array reply_names{"answer", "throttled", "outage", "quota_spent", "bad_credentials", "bad_input"};

/// Something to ask a service. Equal questions are one job, and have one stored answer.
struct Question {
  std::string source;
  std::string kind;
  std::string subject;

  [[nodiscard]] std::string text() const { return kind + ' ' + subject; }
  auto operator<=>(const Question&) const = default;
};

/// Longer than any installation lasts.
inline constexpr std::chrono::seconds forever = std::chrono::years{100};

struct Job {
  Question question;
  /// A finding's score. The highest is served first.
  int priority = 0;
  /// Each of its calls spends quota.
  bool paid = false;
  /// Its facts are compared with the last ones, and it never expires.
  bool watched = false;
  /// It is not queued if it has an answer this young. For a poll, that is the interval.
  std::chrono::seconds fresh_for{};
  /// Its source has several servers, and one must be chosen before the call.
  bool needs_route = false;
  /// The adapter's own note of where the next call goes on. Empty for the first.
  std::string cursor;
};

}  // namespace weir::model
