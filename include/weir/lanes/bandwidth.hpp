#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <optional>

#include "weir/runtime/rate_limiter.hpp"

namespace weir::lanes {

/// Keeps downloads to an average rate. Their sizes are known only afterwards, so each books an estimate, which is
/// refunded once the real size has been charged. First come, first served. Safe to use from any thread.
class Bandwidth {
 public:
  /// In bytes. Without one, nothing waits.
  explicit Bandwidth(std::optional<runtime::Rate> cap) : cap_{cap} {}

  /// Returns when the download may begin.
  runtime::TimePoint charge(std::size_t bytes, runtime::TimePoint now) {
    if (!cap_) return now;
    const std::scoped_lock lock{mutex_};
    const runtime::TimePoint start = std::max(free_at_, now - allowed_burst);
    free_at_ = start + time_for(bytes);
    return start;
  }

  void refund(std::size_t bytes) {
    if (!cap_) return;
    const std::scoped_lock lock{mutex_};
    free_at_ -= time_for(bytes);
  }

  [[nodiscard]] bool is_spent(runtime::TimePoint now) {
    const std::scoped_lock lock{mutex_};
    return free_at_ > now;
  }

 private:
  static constexpr std::chrono::milliseconds allowed_burst{250};

  [[nodiscard]] runtime::Duration time_for(std::size_t bytes) const {
    const runtime::Rate cap = cap_.value_or(runtime::Rate{});
    return std::chrono::round<runtime::Duration>(cap.period *
                                                 (static_cast<double>(bytes) / static_cast<double>(cap.count)));
  }

  std::optional<runtime::Rate> cap_;
  std::mutex mutex_;
  runtime::TimePoint free_at_ = runtime::long_ago;
};

}  // namespace weir::lanes
