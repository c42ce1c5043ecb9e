#include <chrono>
#include <csignal>

#include <fmt/format.h>

#include "support/deployment.hpp"

namespace weir::test {
namespace {

class HangingLogs : public Deployment {
 protected:
  /// Returns the entries per second of a new log whose replies take 200 ms.
  double measure_healthy_log(const Process& daemon) {
    constexpr std::uint64_t entry_count = 100'000;
    sim::Log& log = add_log(LogProtocol::tiled, 1, {.delay_ms = 200});
    daemon.signal(SIGHUP);
    EXPECT_TRUE(verifies(log));
    log.grow(entry_count);
    EXPECT_TRUE(eventually([&] { return log.ledger().entries_served > 1; }));
    const auto start_time = std::chrono::steady_clock::now();
    EXPECT_TRUE(eventually([&] { return log.ledger().entries_served > entry_count; }, std::chrono::minutes{2}));
    return entry_count / std::chrono::duration<double>{std::chrono::steady_clock::now() - start_time}.count();
  }
};

TEST_F(HangingLogs, CostAHealthyLogUnderAFifthOfItsRate) {
  const sim::Log& first_log = add_log(LogProtocol::tiled, 1);
  const auto daemon = start();
  ASSERT_TRUE(verifies(first_log));
  const double baseline_rate = measure_healthy_log(*daemon);
  for (int i = 0; i < 24; ++i) add_log(LogProtocol::tiled, 20'000, {.drip_every = 1});
  const double rate = measure_healthy_log(*daemon);
  fmt::print("{:.0f} entries/s alone and {:.0f} beside 24 hanging logs: {:.2f}\n", baseline_rate, rate,
             rate / baseline_rate);
  EXPECT_GT(rate / baseline_rate, 0.8);
}

}  // namespace
}  // namespace weir::test
