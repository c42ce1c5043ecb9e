#pragma once

#include <cstdint>
#include <optional>

#include "weir/runtime/random.hpp"

namespace weir::runtime {

struct RetryPolicy {
  /// Pauses double from the first to the longest, and each is shortened at random by up to `jitter_percent`.
  Duration first_pause = std::chrono::milliseconds{100};
  Duration longest_pause = std::chrono::seconds{2};
  unsigned jitter_percent = 20;
  /// The first attempt included. Absent for no limit.
  std::optional<unsigned> max_attempts;
  /// Each success earns this share of a quick retry, and at most `budget_reserve` of them are saved up.
  unsigned budget_percent = 20;
  unsigned budget_reserve = 10;
};

/// Decides the retries of all calls to one target. Once the budget is spent every retry waits the longest pause: a
/// target in trouble is spared a storm, and no work is lost for it.
class Retries {
 public:
  explicit Retries(const RetryPolicy& policy = {}, Random random = {})
      : policy_{policy}, random_{random}, credit_{full_credit()} {}

  /// The pause before the next attempt of a call that has failed this often, or nothing if it should give up.
  [[nodiscard]] std::optional<Duration> after_failure(unsigned attempts);
  void after_success();

 private:
  /// In hundredths of a retry.
  [[nodiscard]] std::uint64_t full_credit() const { return std::uint64_t{100} * policy_.budget_reserve; }

  RetryPolicy policy_;
  Random random_;
  std::uint64_t credit_;
};

}  // namespace weir::runtime
