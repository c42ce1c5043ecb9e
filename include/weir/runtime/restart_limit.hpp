#pragma once

#include <deque>
#include <optional>

#include "weir/runtime/backoff.hpp"

namespace weir::runtime {

struct RestartPolicy {
  Duration first_pause = std::chrono::milliseconds{100};
  Duration longest_pause = std::chrono::seconds{30};
  /// Gives up at the crash after this many `within` that time. Absent for no limit.
  std::optional<unsigned> max_restarts;
  Duration within = std::chrono::seconds{5};
  /// Running this long without a crash starts the pauses over.
  Duration stable_after = std::chrono::minutes{1};
};

class RestartLimit {
 public:
  explicit RestartLimit(const RestartPolicy& policy)
      : policy_{policy}, pause_{policy.first_pause, policy.longest_pause} {}

  /// When to start again, or nothing to give up.
  [[nodiscard]] std::optional<TimePoint> after_crash(TimePoint now) {
    if (restarted_at_ + policy_.stable_after <= now) pause_.reset();
    if (policy_.max_restarts) {
      while (!crashes_.empty() && crashes_.front() + policy_.within <= now) crashes_.pop_front();
      if (crashes_.size() >= *policy_.max_restarts) return std::nullopt;
      crashes_.push_back(now);
    }
    restarted_at_ = now + pause_.next();
    return restarted_at_;
  }

 private:
  RestartPolicy policy_;
  Backoff pause_;
  TimePoint restarted_at_ = long_ago;
  std::deque<TimePoint> crashes_;
};

}  // namespace weir::runtime
