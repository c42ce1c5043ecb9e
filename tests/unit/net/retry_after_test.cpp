#include <gtest/gtest.h>

#include "weir/net/http.hpp"

namespace weir::net {
namespace {

using namespace std::chrono_literals;

TEST(RetryAfter, IsSecondsOrADateByTheServersClock) {
  const auto now = std::chrono::system_clock::from_time_t(1'798'761'600);
  EXPECT_EQ(retry_after({{"retry-after", "12"}}, now), 12s);
  EXPECT_EQ(retry_after({{"Retry-After", "Fri, 01 Jan 2027 00:01:00 UTC"}}, now), 60s);
  EXPECT_EQ(
      retry_after({{"Retry-After", "Fri, 01 Jan 2027 00:01:00 GMT"}, {"Date", "Fri, 01 Jan 2027 00:00:55 GMT"}}, now),
      5s);
  EXPECT_EQ(retry_after({{"Retry-After", "Thu, 01 Jan 1970 00:00:00 GMT"}}, now), 0s);
  EXPECT_EQ(retry_after({{"Retry-After", "soon"}}, now), std::nullopt);
}

}  // namespace
}  // namespace weir::net
