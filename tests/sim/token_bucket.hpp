#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace weir::sim {

/// A rate limit as web servers have it, with room for a burst of one second's calls, or of three.
class TokenBucket {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  /// A rate of 0 admits everything.
  [[nodiscard]] bool admits(std::uint64_t calls_per_min, TimePoint now) {
    if (calls_per_min == 0) return true;
    const auto cost = std::chrono::nanoseconds{std::chrono::minutes{1}} / static_cast<std::int64_t>(calls_per_min);
    const TimePoint full_at = std::max(full_at_, now) + cost;
    if (full_at - now > std::max<std::chrono::nanoseconds>(std::chrono::seconds{1}, 3 * cost)) return false;
    full_at_ = full_at;
    return true;
  }

  [[nodiscard]] bool is_full(TimePoint now) const { return full_at_ <= now; }

 private:
  TimePoint full_at_;
};

}  // namespace weir::sim
