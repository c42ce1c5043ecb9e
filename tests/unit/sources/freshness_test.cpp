#include "weir/sources/ct/freshness.hpp"

#include <gmock/gmock.h>

namespace weir::sources::ct {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr runtime::TimePoint start{1h};

class FreshnessTest : public testing::Test {
 protected:
  /// Shows it a head that was signed at one hour of the day, at another.
  const std::string& concern(std::uint64_t signed_at, std::int64_t hour) {
    freshness_.observe(log, {.size = 9, .timestamp = signed_at * 3'600'000}, hour * 3600, start + (hour * 1h));
    return freshness_.concern();
  }

  model::LogInfo log{.protocol = model::LogProtocol::tiled};

 private:
  Freshness freshness_;
};

TEST_F(FreshnessTest, AHeadThatStaysOldIsAConcernUntilANewerOneComes) {
  EXPECT_EQ(concern(0, 5), "");
  EXPECT_THAT(concern(0, 6), HasSubstr("6 hours old"));
  EXPECT_EQ(concern(1, 7), "");
}

TEST_F(FreshnessTest, AnRfc6962LogHasADayAndAnExpiredOneNeedNotSign) {
  log.protocol = model::LogProtocol::rfc6962;
  EXPECT_EQ(concern(0, 0), "");
  EXPECT_EQ(concern(0, 24), "");
  EXPECT_NE(concern(0, 26), "");
  log.expires_at = 0;
  EXPECT_EQ(concern(0, 27), "");
}

}  // namespace
}  // namespace weir::sources::ct
