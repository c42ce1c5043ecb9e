#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "weir/runtime/time.hpp"

namespace weir::runtime {

/// Finds how many calls to keep in flight. It widens only while it is used, and only while the answers stay as quick
/// as they were: a source that queues calls gains nothing from more of them.
class Window {
 public:
  explicit Window(std::size_t limit) : limit_{static_cast<double>(limit)}, width_{std::min(2.0, limit_)} {}

  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(width_); }

  /// No more than would make this many calls in a few seconds: the rest would only burden the source.
  [[nodiscard]] std::size_t width_for(std::uint64_t calls) const {
    const double needed = latency_ / unhurried * static_cast<double>(calls);
    return static_cast<std::size_t>(std::min(width_, std::max(2.0, needed + 1)));
  }

  /// `in_flight` is as it was once the call had been sent.
  void answered(Duration latency, std::size_t in_flight) {
    latency_ += (latency - latency_) / (latency_ == Duration::zero() ? 1 : smoothing);
    if (in_flight <= modest) modest_latency_ = latency_;
    if (width() > modest && latency_ > modest_latency_ * 3 / 2) {
      narrow_to(width_ - (1 / width_));
    } else if (2 * in_flight >= width()) {
      width_ = std::min(width_ + (narrowed_ ? 1 / width_ : 1), limit_);
    }
  }

  /// For each call that was refused, so that what is left is what the source took.
  void throttled() { narrow_to(width_ - 1); }
  void failed() { narrow_to(width_ / 2); }

 private:
  static constexpr int smoothing = 8;
  static constexpr std::chrono::duration<double> unhurried{3};
  /// The latency with up to this many in flight is the measure for more.
  static constexpr std::size_t modest = 8;

  void narrow_to(double width) {
    width_ = std::max(width, 1.0);
    narrowed_ = true;
  }

  double limit_;
  double width_;
  bool narrowed_ = false;
  Duration latency_{};
  Duration modest_latency_{};
};

}  // namespace weir::runtime
