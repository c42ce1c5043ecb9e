#include "weir/operations/units.hpp"

#include <gtest/gtest.h>

namespace weir::operations {
namespace {

using namespace std::chrono_literals;

TEST(Units, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration(" 1.5 S "), 1500ms);
  EXPECT_EQ(parse_duration("2 hours 5 min"), 125min);
  EXPECT_EQ(parse_rate("60 / min"), (runtime::Rate{60, 1min}));
  EXPECT_EQ(parse_rate("5/10s"), (runtime::Rate{5, 10s}));
  EXPECT_EQ(parse_size("2 MiB"), 2 * 1024 * 1024);
  for (const char* wrong : {"", "s", "10", "-1s", "1,5s", "nans", "infs", "1e99d", "400d"}) {
    EXPECT_THROW(std::ignore = parse_duration(wrong), std::invalid_argument) << wrong;
  }
  for (const char* wrong : {"60", "0/s", "1.5/s", "5/0s"})
    EXPECT_THROW(std::ignore = parse_rate(wrong), std::invalid_argument) << wrong;
}

TEST(Bandwidth, AnAmbiguousUnitIsRefused) {
  EXPECT_EQ(parse_bandwidth("8 Mbit/s"), (runtime::Rate{1'000'000, 1s}));
  EXPECT_EQ(parse_bandwidth("200GB/day"), (runtime::Rate{200'000'000'000, 24h}));
  for (const char* text : {"40Mb/s", "5MB", "0MB/s", "5/s"}) {
    EXPECT_THROW(std::ignore = parse_bandwidth(text), std::invalid_argument) << text;
  }
  EXPECT_EQ(parse_age(" Forever"), std::nullopt);
  EXPECT_EQ(parse_age("2 weeks"), 14 * 24h);
  EXPECT_EQ(parse_age("1.5d"), 36h);
  for (const char* text : {"6m", "6m1d", "1.000d"})
    EXPECT_THROW(std::ignore = parse_age(text), std::invalid_argument) << text;
  for (const char* text : {"1TB/M", "1TB/month", "40mb/s", "1.000MB/s"})
    EXPECT_THROW(std::ignore = parse_bandwidth(text), std::invalid_argument) << text;
}

}  // namespace
}  // namespace weir::operations
