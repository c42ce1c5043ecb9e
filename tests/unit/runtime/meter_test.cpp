#include "weir/runtime/meter.hpp"

#include <algorithm>

#include "support/property.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using std::chrono::sys_days;
using test::pick;
using Spender = Meter::Spender;

constexpr Instant noon = sys_days{std::chrono::year{2027} / 1 / 30} + 12h;
constexpr Instant midnight = noon + 12h;

Meter at(Instant time, const Meter& meter) { return {meter.allowance(), meter.state(), time}; }

TEST(Meter, AClockThatGoesBackDelaysNoCallAndGrantsNoExtraOne) {
  Meter meter{{.rate = {1, 10s}, .daily_quota = 5}, {}, midnight};
  meter.settle(meter.book(true));
  meter = at(midnight - 1h, meter);
  EXPECT_EQ(meter.next_turn(), midnight - 1h + 10s);
  EXPECT_EQ(at(midnight + 1min, meter).state().day_used, 1);
}

TEST(Meter, NoWindowAtTheSourceHoldsMoreThanTheCeiling) {
  test::expect_property(300, [] {
    const Allowance allowance{.rate = {pick<std::uint64_t>(1, 8), 10s}, .even = pick(0, 1) == 1};
    Meter meter{allowance, {}, noon};
    std::vector<Instant> arrivals;
    for (int call = 0; call < 40; ++call) {
      const Meter::Booking booking = meter.book(false);
      arrivals.push_back(booking.at + milliseconds{pick(0, 4999)});
      const bool crashes = pick(0, 3) == 0;
      meter = at(crashes ? booking.at : arrivals.back(), meter);
      if (!crashes) meter.settle(booking);
    }
    std::ranges::sort(arrivals);
    for (std::size_t i = allowance.rate.count; i < arrivals.size(); ++i)
      RC_ASSERT(arrivals[i] - arrivals[i - allowance.rate.count] >= 10s);
  });
}

TEST(Meter, EvenCallsKeepTheirDistanceAndOthersGoAtOnce) {
  for (const bool even : {true, false}) {
    Meter meter{{.rate = {60, 1min}, .even = even}, {}, noon};
    meter.book(false);
    EXPECT_EQ(meter.next_turn() - noon, even ? 1'031'250us : 0us);
  }
}

TEST(Meter, ATenthOfTheQuotaIsForPeopleAndEachRenewsInItsTime) {
  Meter meter{{.rate = {100, 1s}, .daily_quota = 10, .monthly_quota = 20}, {}, noon};
  const auto spend = [&](Spender spender) {
    int calls = 0;
    for (; meter.affords(spender); ++calls) meter.book(true);
    return calls;
  };
  EXPECT_EQ(spend(Spender::daemon), 9);
  EXPECT_EQ(spend(Spender::person), 1);
  EXPECT_EQ(meter.affordable_at(Spender::daemon), midnight);
  meter = at(midnight, meter);
  EXPECT_EQ(spend(Spender::daemon), 8);
  meter = at(midnight + 24h, meter);
  EXPECT_EQ(spend(Spender::daemon), 9);
}

TEST(Meter, ACallThatWasNeverMadeCostsNothing) {
  Meter meter{{.rate = {1, 1min}, .daily_quota = 1}, {}, noon};
  meter.refund(meter.book(true));
  EXPECT_TRUE(meter.affords(Spender::daemon));
  EXPECT_EQ(meter.next_turn(), noon);
}

TEST(Meter, ARefusedQuotaIsTriedSoonAndThenAtMidnight) {
  Meter meter{{}, {}, noon};
  for (const Instant expected : {noon + 1min, noon + 6min, midnight}) {
    meter.exhausted("spent");
    EXPECT_EQ(meter.affordable_at(Spender::person), expected);
    meter = at(expected, meter);
  }
}

TEST(Meter, AThrottlePausesForAsLongAsAskedOrForLongerEachTime) {
  Meter meter{{}, {}, noon};
  meter.throttled(90s, "");
  EXPECT_EQ(meter.next_turn(), noon + 90s);
  meter = at(noon + 90s, meter);
  meter.throttled(std::nullopt, "");
  EXPECT_EQ(meter.next_turn(), noon + 94s);
}

}  // namespace
}  // namespace weir::runtime
