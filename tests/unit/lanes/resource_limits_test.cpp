#include <gtest/gtest.h>

#include "weir/lanes/archive_guard.hpp"
#include "weir/lanes/ct_intake.hpp"

namespace weir::lanes {
namespace {

constexpr std::size_t megabyte = 1'000'000;

TEST(CtIntake, AResponsiveLogKeepsItsWholeShareWhileStalledLogsHoldTheBudget) {
  const CtIntake intake{CtSettings{}};
  std::vector<runtime::ByteClaim> claims;
  claims.reserve(24);
  for (int i = 0; i < 24; ++i) claims.emplace_back(intake.make_share(), 7 * megabyte);
  const auto share = intake.make_share();
  EXPECT_FALSE(intake.has_capacity(*share, megabyte, true)) << "the bytes may be real until their logs stall";

  runtime::ByteClaim stalled = intake.make_stalled_claim();
  stalled.resize(intake.bytes_held());
  EXPECT_TRUE(intake.has_capacity(*share, 8 * megabyte, true));
  EXPECT_FALSE(intake.has_capacity(*share, 9 * megabyte, true));
  EXPECT_FALSE(intake.has_capacity(*share, megabyte, false));
}

TEST(ArchiveGuard, PausesBelowTheReserveAndResumesWellAboveIt) {
  ArchiveGuard guard{std::nullopt};
  for (const auto& [free_megabytes, is_paused] :
       {std::pair{500UL, false}, {499, true}, {749, true}, {750, false}, {600, false}}) {
    guard.observe({.capacity = 10'000 * megabyte, .available = free_megabytes * megabyte});
    EXPECT_EQ(guard.get_pause_reason().has_value(), is_paused) << free_megabytes;
  }
}

}  // namespace
}  // namespace weir::lanes
