#include <algorithm>

#include <gmock/gmock.h>

#include "sim/token_bucket.hpp"
#include "support/property.hpp"
#include "weir/runtime/byte_budget.hpp"
#include "weir/runtime/mailbox.hpp"
#include "weir/runtime/pacer.hpp"
#include "weir/runtime/rate_limiter.hpp"
#include "weir/runtime/retry.hpp"
#include "weir/runtime/window.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using test::pick;

constexpr TimePoint start{1h};

TEST(RateLimiter, NoWindowAnywhereHoldsMoreThanTheCeiling) {
  test::expect_property(300, [] {
    const Rate rate{.count = pick<std::uint64_t>(1, 50), .period = 1s};
    RateLimiter limiter{rate};
    std::vector<TimePoint> sent;
    TimePoint now = start;
    for (int i = 0; i < 60; ++i, now += pick(0, 300) * 1ms) {
      const auto count = pick<std::uint64_t>(1, rate.count);
      const bool had_room = limiter.available(now) >= count;
      const TimePoint at = limiter.reserve(count, now);
      RC_ASSERT(had_room == (at == now));
      sent.insert(sent.end(), count, at);
    }
    for (std::size_t i = rate.count; i < sent.size(); ++i) RC_ASSERT(sent[i] >= sent[i - rate.count] + rate.period);
  });
}

TEST(RateLimiter, AnOversizedBookingPaysForAsManyPeriodsAsItNeeds) {
  RateLimiter limiter{{.count = 100, .period = 1s}};
  EXPECT_EQ(limiter.reserve(256, start), start);
  EXPECT_EQ(limiter.reserve(256, start), start + 3s);
}

TEST(RateLimiter, ANewCeilingCountsWhatWasSentUnderTheOld) {
  RateLimiter limiter{{.count = 10, .period = 1s}};
  limiter.reserve(8, start);
  limiter.set_rate({.count = 5, .period = 2s});
  EXPECT_EQ(limiter.available(start + 1s), 0);
  EXPECT_EQ(limiter.reserve(5, start + 1s), start + 2s);
}

TEST(Retries, BackOffUntilTheBudgetIsSpentAndThenWaitTheLongest) {
  Retries retries{
      {.first_pause = 1s, .longest_pause = 60s, .jitter_percent = 0, .max_attempts = 9, .budget_reserve = 3}};
  EXPECT_EQ(retries.after_failure(1), 1s);
  EXPECT_EQ(retries.after_failure(2), 2s);
  EXPECT_EQ(retries.after_failure(3), 4s);
  EXPECT_EQ(retries.after_failure(1), 60s);
  for (int i = 0; i < 5; ++i) retries.after_success();
  EXPECT_EQ(retries.after_failure(1), 1s);
  EXPECT_EQ(retries.after_failure(1), 60s);
  EXPECT_EQ(retries.after_failure(9), std::nullopt);
}

struct Traffic {
  double answers_a_second = 0;
  double percent_refused = 0;
};

/// Ten minutes of one call after another, after a minute to settle in.
Traffic drive(Pacer& pacer, TimePoint from, const std::function<bool(TimePoint)>& admits) {
  double answers = 0;
  double refusals = 0;
  for (TimePoint now = from; now < from + 11min;) {
    const TimePoint sent_at = pacer.take_turn(now);
    now = sent_at + 5ms;
    const bool admitted = admits(sent_at);
    if (admitted) {
      pacer.answered(sent_at);
    } else {
      pacer.throttled(sent_at, std::nullopt, now);
    }
    if (now > from + 1min) ++(admitted ? answers : refusals);
  }
  return {.answers_a_second = answers / 600, .percent_refused = 100 * refusals / (answers + refusals)};
}

Traffic drive_against_limit(Pacer& pacer, TimePoint from, std::uint64_t calls_a_second) {
  sim::TokenBucket bucket;
  return drive(pacer, from, [&](TimePoint now) { return bucket.admits(60 * calls_a_second, now); });
}

TEST(Pacer, FindsAnyLimitAndIsSeldomRefused) {
  for (const std::uint64_t limit : {2U, 3U, 7U, 20U, 75U}) {
    Pacer pacer{Random{1}};
    const Traffic traffic = drive_against_limit(pacer, start, limit);
    EXPECT_GT(traffic.answers_a_second, 0.9 * static_cast<double>(limit));
    EXPECT_LT(traffic.percent_refused, 2) << limit;
  }
}

TEST(Pacer, FollowsALimitThatChanges) {
  Pacer pacer{Random{1}};
  drive_against_limit(pacer, start, 50);
  EXPECT_LT(drive_against_limit(pacer, start + 11min, 5).percent_refused, 2);
  EXPECT_GT(drive_against_limit(pacer, start + 22min, 50).answers_a_second, 45);
}

TEST(Pacer, SeveralThatShareALimitAreSeldomRefusedAndNoneStarves) {
  struct Caller {
    Pacer pacer;
    TimePoint turn = start;
    int answers = 0;
  };
  std::vector<Caller> callers;
  while (callers.size() < 6)
    callers.push_back({.pacer = Pacer{Random{7919 * static_cast<unsigned>(callers.size() + 1)}}});
  sim::TokenBucket bucket;
  int refusals = 0;
  for (TimePoint now = start; now < start + 10min;) {
    Caller& next = *std::ranges::min_element(callers, {}, &Caller::turn);
    now = next.turn + 20ms;
    if (bucket.admits(20UL * 60, next.turn)) {
      next.pacer.answered(next.turn);
      ++next.answers;
    } else {
      next.pacer.throttled(next.turn, std::nullopt, now);
      ++refusals;
    }
    next.turn = next.pacer.take_turn(now);
  }
  EXPECT_LT(refusals, 12'000 * 4 / 100);
  for (const Caller& caller : callers) EXPECT_GT(caller.answers, 12'000 / 12);
}

TEST(Pacer, IsNotBroughtToAHaltByRefusalsThatNoPaceAvoids) {
  for (const int every : {2, 3, 5, 20}) {
    Pacer pacer{Random{1}};
    int calls = 0;
    const Traffic traffic = drive(pacer, start, [&](TimePoint /*now*/) { return ++calls % every != 0; });
    EXPECT_GT(traffic.answers_a_second, 1) << every;
  }
}

TEST(Pacer, RecoversFromASpellOfRefusals) {
  Pacer pacer{Random{1}};
  EXPECT_GT(drive(pacer, start, [](TimePoint now) { return now > start + 20s; }).answers_a_second, 190);
}

TEST(Pacer, HonoursARequestedPauseUpToALimit) {
  Pacer pacer{Random{1}};
  pacer.throttled(start, 7s, start);
  EXPECT_EQ(pacer.paused_until(), start + 7s);
  pacer.failed(start, 1000h, start);
  EXPECT_EQ(pacer.paused_until(), start + Pacer::longest_pause);
}

TEST(Backoff, StaysWithinItsBoundsAtAnyAttempt) {
  test::expect_property(10'000, [] {
    const Duration first{pick<std::int64_t>(1, 1'000'000'000'000)};
    const Duration cap{pick<std::int64_t>(1, INT64_MAX / 200)};
    Retries retries{{.first_pause = first, .longest_pause = cap, .jitter_percent = pick(0U, 100U)}};
    const Duration pause = retries.after_failure(pick(1U, 1000U)).value();
    RC_ASSERT(pause >= 0s && pause <= cap);
  });
}

TEST(Window, WidensOnlyWhileItIsUsedAndAnswersStayQuick) {
  Window idle{64};
  Window unlimited{64};
  Window queueing{64};
  for (int i = 0; i < 2000; ++i) {
    idle.answered(1s, 1);
    unlimited.answered(1s, unlimited.width());
    // This source works on twelve calls at a time.
    queueing.answered(1000ms * std::max<std::size_t>(queueing.width(), 12) / 12, queueing.width());
  }
  EXPECT_LT(idle.width(), 4);
  EXPECT_EQ(unlimited.width_for(1000), 64);
  EXPECT_EQ(unlimited.width_for(31), 11);
  EXPECT_THAT(queueing.width(), testing::AllOf(testing::Ge(12), testing::Le(20)));

  for (int i = 0; i < 4; ++i) unlimited.throttled();
  unlimited.failed();
  EXPECT_EQ(unlimited.width(), 30);
}

TEST(ByteBudget, AShareIsBoundByItsOwnLimitAndItsParents) {
  const auto whole = std::make_shared<ByteBudget>(100);
  const auto share = std::make_shared<ByteBudget>(60, whole);
  {
    ByteClaim claim{share, 50};
    EXPECT_FALSE(share->has_room(11));
    claim.resize(10);
    const ByteClaim other{whole, 85};
    EXPECT_TRUE(share->has_room(5));
    EXPECT_FALSE(share->has_room(6));
  }
  EXPECT_EQ(whole->used(), 0);
}

TEST(Mailbox, RefusesWhenFullOrClosedAndLosesNothing) {
  Mailbox<std::string> mailbox{1};
  std::string first = "first";
  std::string second = "second";
  EXPECT_TRUE(mailbox.try_send(first));
  EXPECT_FALSE(mailbox.try_send(second));
  mailbox.close();
  std::vector<std::string> taken;
  mailbox.take(taken);
  EXPECT_THAT(taken, testing::ElementsAre("first"));
  EXPECT_FALSE(mailbox.try_send(second));
  EXPECT_EQ(second, "second");
}

}  // namespace
}  // namespace weir::runtime
