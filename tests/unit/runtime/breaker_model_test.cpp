#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include <gmock/gmock.h>

#include "support/property.hpp"
#include "weir/runtime/circuit.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using enum BreakerState;
using test::pick;

/// The rules as the manual states them, with the whole history kept and nothing done for speed. Times are seconds.
class PlainBreaker {
 public:
  explicit PlainBreaker(const BreakerPolicy& policy) : policy_{policy} {}

  std::optional<int> ask(int now) {
    expire(now);
    if (state == open && !disabled_ && now >= changed_at_ + cooldown()) change(half_open, now);
    if (state == open || probe_) return std::nullopt;
    live_.emplace_back(++permits_, now);
    if (state == half_open) probe_ = now;
    return permits_;
  }

  void record(int permit, CallResult result, int now) {
    expire(now);
    const auto call = std::ranges::find(live_, permit, &std::pair<int, int>::first);
    if (call == live_.end()) return;
    const bool failed =
        result == CallResult::failure || (policy_.slow_call && (now - call->second) * 1s >= *policy_.slow_call);
    live_.erase(call);
    probe_.reset();
    if (result == CallResult::neutral) return;
    if (state == closed) return count(failed, now);
    change(failed ? open : closed, now);
  }

  void melt(int now) {
    expire(now);
    if (state == closed) count(true, now);
  }

  void order(int which, int now) {
    expire(now);
    const bool was_disabled = disabled_;
    if (which != 0) disabled_ = which == 1;
    if (disabled_) return change(open, now);
    if (which != 0 && !was_disabled) return;
    change(closed, now);
    openings_ = 0;
  }

  BreakerState state = closed;
  std::vector<BreakerState> transitions;

 private:
  [[nodiscard]] int cooldown() const {
    return static_cast<int>(std::min(policy_.cooldown * (1L << std::min(openings_ - 1, 20)), policy_.max_cooldown) /
                            1s);
  }

  void expire(int now) {
    const auto timeout = static_cast<int>(policy_.probe_timeout / 1s);
    if (probe_ && now >= *probe_ + timeout) change(open, *probe_ + timeout);
  }

  void count(bool failed, int now) {
    results_.emplace_back(now, failed);
    const auto recent = [&](const auto& result) { return (now - result.first) * 1s < policy_.window; };
    const auto in_window =
        std::ranges::count_if(results_, [&](const auto& result) { return recent(result) && result.second; });
    const auto calls = std::ranges::count_if(results_, recent);
    const auto in_a_row =
        std::ranges::find(results_.rbegin(), results_.rend(), false, &std::pair<int, bool>::second) - results_.rbegin();
    const auto reaches = [](std::int64_t value, std::int64_t limit) { return limit > 0 && value >= limit; };
    const bool by_share =
        std::cmp_greater_equal(calls, policy_.min_calls) && reaches(100 * in_window, calls * policy_.failure_percent);
    if (!by_share && !reaches(in_a_row, policy_.consecutive) && !reaches(in_window, policy_.failures)) return;
    if ((now - changed_at_) * 1s >= policy_.window) openings_ = 0;
    change(open, now);
  }

  void change(BreakerState to, int now) {
    if (std::exchange(state, to) != to) transitions.push_back(to);
    openings_ += to == open ? 1 : 0;
    changed_at_ = now;
    results_.clear();
    live_.clear();
    probe_.reset();
  }

  BreakerPolicy policy_;
  bool disabled_ = false;
  int changed_at_ = -1000;
  int openings_ = 0;
  int permits_ = 0;
  std::optional<int> probe_;
  /// Permits that still count, and when each was given.
  std::vector<std::pair<int, int>> live_;
  std::vector<std::pair<int, bool>> results_;
};

BreakerPolicy any_policy() {
  // With a window of ten seconds, the breaker's tenths of it are the model's whole seconds.
  return {.consecutive = pick(0U, 4U),
          .failures = pick(0U, 6U),
          .failure_percent = pick(0U, 2U) * 35,
          .min_calls = pick(1U, 8U),
          .window = 10s,
          .slow_call = pick(0, 1) == 0 ? std::nullopt : std::optional<Duration>{4s},
          .cooldown = pick(1, 4) * 1s,
          .max_cooldown = pick(4, 20) * 1s,
          .probe_timeout = pick(1, 6) * 1s};
}

TEST(BreakerModel, ACircuitDoesWhatThePlainRulesSayInAnyHistory) {
  test::expect_property(10'000, [] {
    const BreakerPolicy policy = any_policy();
    std::vector<BreakerState> told;
    Circuit circuit{"test", policy, [&](const Circuit& /*circuit*/, BreakerState to) { told.push_back(to); }};
    PlainBreaker model{policy};
    std::vector<std::pair<Breaker::Permit, int>> calls;
    std::minstd_rand dice{pick(1U, 1'000'000'000U)};
    for (int step = 0, second = 100; step < 150; ++step, second += dice() % 4 == 0 ? static_cast<int>(dice() % 6) : 0) {
      const TimePoint now{second * 1s};
      const auto action = dice() % 100;
      if (action < 3) {
        std::invoke(std::array{&Circuit::reset, &Circuit::disable, &Circuit::enable}.at(action), circuit, now);
        model.order(static_cast<int>(action), second);
      } else if (action < 10) {
        circuit.melt(now);
        model.melt(second);
      } else if (action < 55 || calls.empty()) {
        const auto permit = circuit.ask(now);
        const auto expected = model.ask(second);
        RC_ASSERT(permit.has_value() == expected.has_value());
        if (permit) calls.emplace_back(*permit, *expected);
      } else {
        std::swap(calls.back(), calls[dice() % calls.size()]);
        const auto result = static_cast<CallResult>(dice() % 3);
        circuit.record(calls.back().first, result, now);
        model.record(calls.back().second, result, second);
        calls.pop_back();
      }
    }
    RC_ASSERT(told == model.transitions);
  });
}

TEST(BreakerModel, ManyThreadsSeeOneOrderlySequenceOfTransitions) {
  std::vector<BreakerState> told;
  Circuit circuit{"test", BreakerPolicy::fixed(2, 1s, 1ms),
                  [&](const Circuit& /*circuit*/, BreakerState to) { told.push_back(to); }};
  std::atomic<std::int64_t> ticks = 0;
  const auto caller = [&](unsigned seed) {
    std::minstd_rand dice{seed};
    for (int i = 0; i < 20'000; ++i) {
      const TimePoint now{++ticks * 100us};
      if (const auto permit = circuit.ask(now)) circuit.record(*permit, static_cast<CallResult>(dice() % 3), now);
    }
  };
  std::ignore =
      std::array{std::jthread{caller, 1}, std::jthread{caller, 2}, std::jthread{caller, 3}, std::jthread{caller, 4}};
  ASSERT_GT(told.size(), 100);
  BreakerState before = closed;
  for (const BreakerState after : told) {
    ASSERT_TRUE(before == half_open ? after != half_open : after == (before == closed ? open : half_open));
    before = after;
  }
  EXPECT_EQ(before, circuit.status().breaker.state);
}

}  // namespace
}  // namespace weir::runtime
