#include <set>

#include <gmock/gmock.h>

#include "support/event_loop.hpp"
#include "weir/runtime/call.hpp"
#include "weir/runtime/circuits.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using enum BreakerState;
using enum CallResult;

class BreakerTest : public testing::Test {
 protected:
  Breaker::Permit admit() { return breaker.ask(now).value(); }
  void call(CallResult result) { breaker.record(admit(), result, now); }
  void trip() {
    for (int i = 0; i < 3; ++i) call(failure);
  }
  [[nodiscard]] BreakerState state() const { return breaker.status().breaker.state; }
  void use(const BreakerPolicy& policy) { breaker.reinstall(policy, now); }
  Duration wait_out() {
    const Duration wait = breaker.status().next_probe_in(now).value();
    now += wait;
    return wait;
  }

  TimePoint now{1h};
  std::vector<BreakerState> transitions;
  Circuit breaker{"test", {}, [this](const Circuit& /*circuit*/, BreakerState to) { transitions.push_back(to); }};
};

TEST_F(BreakerTest, OpensAtThreeFailuresInARow) {
  call(failure);
  call(failure);
  call(neutral);
  EXPECT_EQ(state(), closed);
  call(failure);
  EXPECT_EQ(state(), open);
  EXPECT_FALSE(breaker.ask(now));
}

TEST_F(BreakerTest, OpensAtFiveFailuresInThirtySecondsDespiteSuccesses) {
  for (int i = 0; i < 5; ++i, now += 7s) {
    call(success);
    call(failure);
  }
  EXPECT_EQ(state(), open);
}

TEST_F(BreakerTest, AFailureAWholeWindowOldHasExpired) {
  for (int i = 0; i < 50; ++i, now += 7500ms) {
    call(success);
    call(failure);
  }
  EXPECT_THAT(transitions, testing::IsEmpty());
}

TEST_F(BreakerTest, AdmitsOneProbeAfterTheCooldownAndClosesOnItsSuccess) {
  trip();
  EXPECT_FALSE(breaker.ask(now + 10s - 1ns));
  now += 10s;
  const Breaker::Permit probe = admit();
  EXPECT_FALSE(breaker.ask(now));
  breaker.record(probe, success, now);
  EXPECT_THAT(transitions, testing::ElementsAre(open, half_open, closed));
}

TEST_F(BreakerTest, CooldownDoublesUpToFiveMinutes) {
  trip();
  for (const Duration expected : {10s, 20s, 40s, 80s, 160s, 300s, 300s}) {
    EXPECT_EQ(wait_out(), expected);
    call(failure);
  }
}

TEST_F(BreakerTest, CooldownStartsOverOnlyAfterAStableRecovery) {
  trip();
  wait_out();
  call(success);
  now += 29s;
  trip();
  EXPECT_EQ(wait_out(), 20s);
  call(success);
  now += 30s;
  trip();
  EXPECT_EQ(wait_out(), 10s);
}

TEST_F(BreakerTest, AnExceptionCountsAsAFailure) {
  const ManualClock clock;
  const auto throwing_call = [&] {
    const Call guard{breaker, clock};
    throw std::runtime_error{"broken"};
  };
  for (int i = 0; i < 3; ++i) EXPECT_THROW(throwing_call(), std::runtime_error);
  EXPECT_EQ(state(), open);
}

TEST_F(BreakerTest, ANeutralProbeFreesItsPlace) {
  trip();
  wait_out();
  call(neutral);
  EXPECT_EQ(state(), half_open);
  call(success);
  EXPECT_EQ(state(), closed);
}

TEST_F(BreakerTest, AProbeThatMissesItsDeadlineReopensAndIsThenIgnored) {
  trip();
  wait_out();
  const Breaker::Permit probe = admit();
  now += BreakerPolicy{}.probe_timeout;
  breaker.record(probe, success, now);
  EXPECT_EQ(state(), open);
  EXPECT_EQ(wait_out(), 20s);
}

TEST_F(BreakerTest, AResultFromBeforeTheTripChangesNothing) {
  const Breaker::Permit early = admit();
  trip();
  breaker.record(early, failure, now + 5s);
  EXPECT_EQ(wait_out(), 10s);
  admit();
  breaker.record(early, success, now);
  EXPECT_THAT(transitions, testing::ElementsAre(open, half_open));
}

TEST_F(BreakerTest, AFixedPolicyTripsAtItsCountAndPausesTheSameEachTime) {
  use(BreakerPolicy::fixed(2, 10s, 60s));
  breaker.melt(now);
  breaker.melt(now += 10s);
  EXPECT_EQ(state(), closed);
  breaker.melt(now += 9s);
  breaker.melt(now + 30s);
  EXPECT_EQ(wait_out(), 60s);
  call(failure);
  EXPECT_EQ(wait_out(), 60s);
}

TEST_F(BreakerTest, AShareOfFailuresCountsOnlyOverEnoughRecentCalls) {
  use({.consecutive = 0, .failures = 0, .failure_percent = 50, .min_calls = 10});
  for (int i = 0; i < 9; ++i) call(failure);
  now += 30s;
  for (int i = 0; i < 6; ++i) call(success);
  for (int i = 0; i < 5; ++i) call(failure);
  EXPECT_EQ(state(), closed);
  call(failure);
  EXPECT_EQ(state(), open);
}

TEST_F(BreakerTest, ASlowSuccessIsAFailure) {
  use({.consecutive = 1, .slow_call = 2s});
  breaker.record(admit(), success, now + 1999ms);
  EXPECT_EQ(state(), closed);
  breaker.record(admit(), success, now + 2s);
  EXPECT_EQ(state(), open);
  EXPECT_EQ(breaker.status().last_error, "the call was too slow");
}

TEST_F(BreakerTest, JitterSpreadsCooldownsBelowTheirLength) {
  Breaker seeded{{.consecutive = 1, .jitter_percent = 50}, Random{1}};
  std::set<Duration> cooldowns;
  for (int i = 0; i < 200; ++i) {
    seeded.reset(now);
    seeded.melt(now);
    cooldowns.insert(seeded.memory().refuses_until - now);
  }
  EXPECT_THAT(*cooldowns.begin(), testing::AllOf(testing::Ge(5s), testing::Lt(6s)));
  EXPECT_THAT(*cooldowns.rbegin(), testing::AllOf(testing::Gt(9s), testing::Le(10s)));
}

TEST_F(BreakerTest, InjectedFaultsRefuseTheirShareAndChangeNoState) {
  Breaker seeded{{.inject_percent = 25}, Random{1}};
  int refused = 0;
  for (int i = 0; i < 10'000; ++i) refused += seeded.ask(now) ? 0 : 1;
  EXPECT_NEAR(refused, 2500, 150);
  EXPECT_EQ(seeded.state(), closed);
}

TEST_F(BreakerTest, ADisableSurvivesTimeResetAndReinstallButEnableEndsNothingElse) {
  trip();
  breaker.enable(now);
  EXPECT_EQ(state(), open);
  breaker.disable(now);
  breaker.reset(now);
  use({});
  EXPECT_FALSE(breaker.ask(now += 1000h));
  EXPECT_EQ(breaker.status().health(now), Health::disabled);
  breaker.enable(now);
  EXPECT_EQ(breaker.status().health(now), Health::healthy);
  trip();
  EXPECT_EQ(wait_out(), 10s);
}

TEST_F(BreakerTest, TellsADeadSourceFromAFlappingOne) {
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(breaker.status().health(now), Health::healthy);
    trip();
    wait_out();
    call(success);
  }
  EXPECT_EQ(breaker.status().health(now), Health::flapping);
  now += 30min;
  trip();
  while (breaker.status().down_for(now) < 5min) {
    EXPECT_EQ(breaker.status().health(now), Health::down);
    EXPECT_FALSE(breaker.ask(now));
    wait_out();
    breaker.record(admit(), failure, now, "HTTP 503");
  }
  EXPECT_EQ(breaker.status().health(now), Health::dead);
  EXPECT_EQ(breaker.status().last_error, "HTTP 503");
  EXPECT_EQ(breaker.status().refused, 5);
}

TEST_F(BreakerTest, ARestartInheritsRecentFailuresAndCountsALostProbeAsOne) {
  call(failure);
  call(failure);
  Circuit restarted{"test"};
  restarted.restore(breaker.status(), now);
  restarted.melt(now);
  EXPECT_FALSE(restarted.ask(now));
  EXPECT_TRUE(restarted.ask(now += 10s));
  breaker.restore(restarted.status(), now);
  EXPECT_EQ(wait_out(), 20s);
}

Task<std::string> give(std::string text) {
  if (text.empty()) throw std::runtime_error{"broken"};
  co_return text;
}

TEST_F(BreakerTest, AFallbackAnswersWhenTheCallFailsOrIsRefusedAndSaysSo) {
  test::EventLoop loop;
  const auto ask = [&](const char* reply) {
    const auto answer =
        loop.finish(run(breaker, loop.clock(), [=] { return give(reply); }, [] { return give("local"); }));
    return std::tuple{answer.value, answer.origin, answer.error};
  };
  EXPECT_EQ(ask("live"), std::tuple("live", Origin::primary, ""));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(ask(""), std::tuple("local", Origin::fallback, "broken"));
  EXPECT_EQ(ask("live"), std::tuple("local", Origin::fallback, "the circuit test is open"));
  EXPECT_THROW(loop.finish(run(breaker, loop.clock(), [] { return give("live"); })), CircuitOpen);
}

TEST_F(BreakerTest, InstallingANameAgainKeepsItsCircuitAndStartsItAfresh) {
  Circuits circuits;
  const auto circuit = circuits.install("a", {.consecutive = 1}, now);
  circuit->melt(now);
  EXPECT_FALSE(circuits.find("a")->ask(now));
  EXPECT_EQ(circuits.install("a", {}, now), circuit);
  circuit->melt(now);
  EXPECT_TRUE(circuit->ask(now));
  EXPECT_TRUE(circuits.remove("a"));
  EXPECT_EQ(circuits.find("a"), nullptr);
}

}  // namespace
}  // namespace weir::runtime
