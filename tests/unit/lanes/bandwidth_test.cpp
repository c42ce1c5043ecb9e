#include "weir/lanes/bandwidth.hpp"

#include <algorithm>

#include <gtest/gtest.h>

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;

TEST(Bandwidth, WhatCountsInTheEndIsWhatWasReceived) {
  Bandwidth cap{runtime::Rate{1'000'000, 1s}};
  const runtime::TimePoint start{1h};
  runtime::TimePoint now = start;
  for (int page = 0; page <= 100; ++page) {
    const std::size_t estimate = page % 2 == 0 ? 10'000 : 5'000'000;
    now = std::max(now, cap.charge(estimate, now));
    cap.charge(1'000'000, now);
    cap.refund(estimate);
  }
  EXPECT_EQ(now - start, 100s - 250ms);
}

}  // namespace
}  // namespace weir::lanes
