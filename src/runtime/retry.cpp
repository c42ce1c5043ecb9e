#include "weir/runtime/retry.hpp"

#include <algorithm>

#include "weir/runtime/backoff.hpp"

namespace weir::runtime {

std::optional<Duration> Retries::after_failure(unsigned attempts) {
  if (policy_.max_attempts && attempts >= *policy_.max_attempts) return std::nullopt;
  Duration pause = policy_.longest_pause;
  if (credit_ >= 100) {
    credit_ -= 100;
    constexpr unsigned doublings_to_any_cap = 64;
    Backoff pauses{policy_.first_pause, policy_.longest_pause};
    for (unsigned i = 0; i < std::min(attempts, doublings_to_any_cap); ++i) pause = pauses.next();
  }
  return random_.jitter(pause, policy_.jitter_percent);
}

void Retries::after_success() { credit_ = std::min(credit_ + policy_.budget_percent, full_credit()); }

}  // namespace weir::runtime
