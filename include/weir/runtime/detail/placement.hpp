#pragma once

#include "weir/runtime/time.hpp"

namespace weir::runtime::detail {

/// Decides whether a stage's work is worth a trip to another thread. Waking one and moving the data there takes several
/// microseconds, which is many times the cost of a small chunk.
class Placement {
 public:
  explicit Placement(Duration threshold) : threshold_{threshold} {}

  [[nodiscard]] bool in_place() const { return quick_in_a_row_ >= proof; }

  void observe(Duration cost) {
    if (cost >= threshold_) {
      quick_in_a_row_ = 0;
    } else if (!in_place()) {
      ++quick_in_a_row_;
    }
  }

 private:
  /// One slow piece of work sends the next this many to the pool.
  static constexpr unsigned proof = 16;

  Duration threshold_;
  unsigned quick_in_a_row_ = 0;
};

}  // namespace weir::runtime::detail
