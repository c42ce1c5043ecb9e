#include "weir/app/progress.hpp"

#include <gmock/gmock.h>

namespace weir {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr runtime::TimePoint start{1h};

/// The line after two minutes in which each lag changes at a steady rate.
std::string line_after_two_minutes(const std::vector<std::pair<std::int64_t, std::int64_t>>& lags_and_rates) {
  app::Progress progress;
  std::string line;
  for (std::int64_t second = 0; second <= 120; ++second) {
    std::vector<lanes::LogProgress> logs;
    logs.reserve(lags_and_rates.size());
    for (const auto& [lag, rate] : lags_and_rates) {
      logs.push_back({.name = std::to_string(logs.size()), .lag = static_cast<std::uint64_t>(lag + (rate * second))});
    }
    line = progress.describe(logs, static_cast<std::uint64_t>(second) * 3000, start + (second * 1s));
  }
  return line;
}

TEST(Progress, TheEstimateRunsFromThePaceOfAllLogsToThatOfTheSlowest) {
  EXPECT_EQ(line_after_two_minutes({{1'000'000, -5000}, {72'000, -100}, {500, 0}}),
            "3 logs | 3,000 entries/s | lag 460,500, caught up in about 2 min to 10 min | 360,000 read");
}

TEST(Progress, ALagThatGrowsIsNamedAndAUsualOneIsNot) {
  EXPECT_THAT(line_after_two_minutes({{1'000'000, -5000}, {50'000, 10}}), HasSubstr("not catching up on 1 log"));
  EXPECT_THAT(line_after_two_minutes({{3000, -10}}), Not(HasSubstr(" up ")));
}

}  // namespace
}  // namespace weir
