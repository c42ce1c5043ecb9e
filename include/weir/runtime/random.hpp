#pragma once

#include <random>

#include "weir/runtime/time.hpp"

namespace weir::runtime {

/// Chance for jitter and fault injection. Tests give it a seed.
class Random {
 public:
  Random() : engine_{std::random_device{}()} {}
  explicit Random(unsigned seed) : engine_{seed} {}

  [[nodiscard]] bool chance(unsigned percent) { return percent > 0 && below(100) < percent; }

  /// Shorter by up to `percent`, so that jitter never passes a cap.
  [[nodiscard]] Duration jitter(Duration delay, unsigned percent) {
    return percent == 0 ? delay : delay - std::chrono::duration_cast<Duration>(delay * below(percent) / 100);
  }

 private:
  double below(double limit) { return std::uniform_real_distribution{0.0, limit}(engine_); }

  std::minstd_rand engine_;
};

}  // namespace weir::runtime
