#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace weir::model {

/// Begins the name under which an alert target is a source: of jobs, a breaker, dead letters and metrics.
inline constexpr std::string_view alert_prefix = "alert-";

/// A target's urgent alerts are batched and paced separately for each queue, so that a storm in one delays no other.
/// The values are stored, and a higher one is sent first.
enum class AlertQueue : std::uint8_t { third_party, health, assets };

/// A message's job has its finding's score as priority, plus this for each step of `AlertQueue`.
inline constexpr int alert_queue_priority_step = 1000;

/// What waits in one of a target's queues, and what that has sent lately.
struct Backlog {
  AlertQueue queue = AlertQueue::third_party;
  std::int64_t urgent = 0;
  /// How long the oldest of those for the periodic digest has waited.
  std::optional<std::chrono::seconds> quiet_for;
  /// An earlier message is still on its way.
  bool busy = false;
  /// Within ten minutes.
  std::int64_t singles = 0;
  /// Within an hour.
  std::int64_t digests = 0;
  std::optional<std::chrono::seconds> since_digest;
};

/// Which of a target's alerts go next, and how.
struct Packing {
  bool urgent = true;
  /// Ignored by the periodic digest, which takes from every queue.
  AlertQueue queue = AlertQueue::third_party;
  /// All in one message, instead of one each.
  bool digest = false;
  /// The most to take, and the most of those to describe.
  std::int64_t taken = 0;
  std::int64_t described = 0;
};

}  // namespace weir::model
