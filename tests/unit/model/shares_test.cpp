#include "weir/model/shares.hpp"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

namespace weir::model {
namespace {

using Claims = std::map<std::string, LogClaim>;

/// Carries out the plan, and returns how many logs changed hands.
int follow_plan(Claims& claims) {
  int moves = 0;
  for (const auto& [log, reader] : share_out(claims)) {
    const std::int64_t before = std::exchange(claims[log].holder, reader);
    moves += before != 0 && before != reader ? 1 : 0;
  }
  return moves;
}

TEST(Shares, ALogLeavesADaemonThatFailsToReadItUnlessEveryDaemonFails) {
  EXPECT_EQ(share_out({{"log", {.willing = {1, 2}, .holder = 1, .failing = {1}}}}).at("log"), 2);
  EXPECT_EQ(share_out({{"log", {.willing = {1, 2}, .holder = 2, .failing = {1, 2}}}}).at("log"), 2);
}

TEST(Shares, AnyHoldingsComeOutEvenAndThenStayPut) {
  std::mt19937 random{2027};
  for (int round = 0; round < 500; ++round) {
    const auto daemons = static_cast<std::int64_t>(1 + (random() % 6));
    std::set<std::int64_t> all;
    std::map<std::int64_t, int> load;
    for (std::int64_t daemon = 1; daemon <= daemons; ++daemon) load[*all.insert(daemon).first] = 0;
    Claims claims;
    for (auto log = random() % 90; log > 0; --log) {
      claims[std::to_string(log)] = {.willing = all, .holder = static_cast<std::int64_t>(random() % 3) % (daemons + 1)};
    }
    follow_plan(claims);
    for (const auto& [log, claim] : claims) ++load.at(claim.holder);
    const auto [least, most] = std::ranges::minmax_element(load, {}, [](const auto& pair) { return pair.second; });
    ASSERT_LE(most->second - least->second, 1);
    ASSERT_EQ(follow_plan(claims), 0);
  }
}

TEST(Shares, ANewcomerTakesOnlyItsShare) {
  Claims claims;
  for (int log = 0; log < 90; ++log) claims[std::to_string(log)] = {.willing = {1, 2, 3}, .holder = 1 + (log % 2)};
  EXPECT_EQ(follow_plan(claims), 30);
}

TEST(Shares, ALogGoesOnlyToADaemonThatListsItAndNotBeforeItMayMove) {
  const Claims claims{{"a", {.willing = {1}}},
                      {"b", {.willing = {1}, .holder = 1}},
                      {"c", {.willing = {1, 2}, .holder = 1, .movable = false}},
                      {"d", {.willing = {1, 2}, .holder = 9}}};
  EXPECT_EQ(share_out(claims), (std::map<std::string, std::int64_t>{{"a", 1}, {"b", 1}, {"c", 1}, {"d", 9}}));
}

}  // namespace
}  // namespace weir::model
