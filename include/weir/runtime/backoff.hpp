#pragma once

#include <algorithm>

#include "weir/runtime/time.hpp"

namespace weir::runtime {

/// Delays that double from `first` up to `cap`.
class Backoff {
 public:
  constexpr Backoff(Duration first, Duration cap) : first_{std::min(first, cap)}, cap_{cap}, next_{first_} {}

  constexpr Duration next() {
    const Duration delay = next_;
    next_ = next_ > cap_ / 2 ? cap_ : next_ * 2;
    return delay;
  }

  constexpr void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration cap_;
  Duration next_;
};

}  // namespace weir::runtime
