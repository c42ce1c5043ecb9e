#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class BreakerCommands : public Deployment {
 protected:
  using Deployment::Deployment;

  [[nodiscard]] json listed(std::size_t row = 0) const {
    return json::parse(weir({"breaker", "list", "--json"}).out)[row];
  }
  [[nodiscard]] bool becomes(const char* member, const char* value) const {
    return eventually([&] { return listed()[member] == value; });
  }
  /// Waits until the daemon has tried, and been refused, twice more.
  static bool keeps_refusing(const Process& daemon) {
    const double before = metric(daemon, "weir_breaker_refused_total");
    return eventually([&] { return metric(daemon, "weir_breaker_refused_total") >= before + 2; });
  }

  const std::string long_cooldown = "breaker.cooldown = '1h'";
};

TEST_F(BreakerCommands, ACrashLoopDoesNotHammerADeadSourceAndResetReachesTheDaemon) {
  sim::Log& log = add_log(LogProtocol::tiled, 300, {.fail_every = 1});
  configure({.ct = long_cooldown});
  auto daemon = start();
  ASSERT_TRUE(becomes("state", "open"));
  for (int crash = 0; crash < 3; ++crash) {
    daemon->stop(SIGKILL);
    daemon = start();
    ASSERT_TRUE(daemon->eventually_logs("breaker still open from the last run: HTTP 503"));
    ASSERT_TRUE(keeps_refusing(*daemon));
  }
  EXPECT_EQ(log.ledger().requests, 3);
  const json open = listed();
  EXPECT_EQ(open["health"], "down");
  EXPECT_EQ(open["last_error"], "HTTP 503");
  EXPECT_GT(open["next_probe_seconds"], 3000);
  EXPECT_GT(open["refused"], 0);
  EXPECT_GT(metric(*daemon, "weir_breaker_next_probe_seconds"), 3000);

  log.behave({});
  EXPECT_EQ(weir({"breaker", "reset", "log0"}).status, 0);
  EXPECT_TRUE(verifies(log));
}

TEST_F(BreakerCommands, FailuresAddUpAcrossRunsButNotAcrossInstallations) {
  sim::Log& log = add_log(LogProtocol::tiled, 300, {.fail_every = 1});
  configure({.ct = long_cooldown + "\nrate = '1/h'"});
  for (unsigned run = 1; run <= 3; ++run) {
    const auto daemon = start();
    ASSERT_TRUE(daemon->eventually_logs("HTTP 503"));
    EXPECT_EQ(daemon->stop(), 0);
    EXPECT_EQ(listed()["state"], run < 3 ? "closed" : "open");
  }
  log.behave({});
  configure({.state_dir = "other", .top = fmt::format("database.url = \"{}\"", db.url())});
  EXPECT_EQ(once().status, 0);
}

TEST_F(BreakerCommands, DisableHoldsThroughAResetAndARestartUntilEnable) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  sim::Log& other = add_log(LogProtocol::rfc6962, 300);
  auto daemon = start();
  ASSERT_TRUE(verifies(log));
  const Finished disabled = weir({"breaker", "disable", "log0"});
  EXPECT_EQ(disabled.err, "");
  EXPECT_EQ(metric(*daemon, "weir_breaker_state", "log0"), 2);
  ASSERT_TRUE(keeps_refusing(*daemon));
  const std::uint64_t requests = log.ledger().requests;
  log.grow(300);
  other.grow(300);

  EXPECT_THAT(weir({"breaker", "reset", "log0"}).err, HasSubstr("stays open until: weir breaker enable"));
  daemon->stop(SIGKILL);
  daemon = start();
  EXPECT_TRUE(verifies(other));
  EXPECT_TRUE(keeps_refusing(*daemon));
  EXPECT_EQ(log.ledger().requests, requests);
  EXPECT_THAT(weir({"status"}).out, testing::ContainsRegex("log0 .* open +disabled"));
  EXPECT_EQ(weir({"breaker", "enable", "ct"}).status, 0);
  EXPECT_TRUE(verifies(log));
}

TEST_F(BreakerCommands, OrdersWaitForADaemonThatIsNotRunning) {
  const sim::Log& log = add_log(LogProtocol::tiled, 300);
  EXPECT_EQ(weir({"breaker", "disable", "ct"}).status, 0);
  EXPECT_THAT(once("4s").err, HasSubstr("its breaker is disabled"));
  EXPECT_EQ(log.ledger().requests, 0);
  EXPECT_EQ(weir({"breaker", "enable", "ct"}).status, 0);
  EXPECT_EQ(listed()["health"], "healthy");
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(weir({"breaker", "disable", "nonesuch"}).status, 2);
}

class BreakersDuringDatabaseOutage : public BreakerCommands {
 protected:
  BreakersDuringDatabaseOutage() : BreakerCommands{{}, ServerMode::dedicated} {}
};

TEST_F(BreakersDuringDatabaseOutage, WithoutTheDatabaseBreakersWorkAndAreStoredOnceItIsBack) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  configure({.state_dir = "other", .top = fmt::format("database.url = \"{}\"", db.url()), .ct = long_cooldown});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  db.crash();
  log.behave({.fail_every = 1});
  ASSERT_TRUE(keeps_refusing(*daemon));
  EXPECT_EQ(log.ledger().faults, 3);
  db.execute("SELECT 1");
  EXPECT_TRUE(becomes("state", "open"));
}

TEST_F(BreakerCommands, AFlappingSourceIsToldFromADeadOne) {
  add_log(LogProtocol::tiled, 3000, {.fail_every = 2});
  add_log(LogProtocol::tiled, 300, {.fail_every = 1});
  configure({.ct = "breaker = { consecutive = 1, cooldown = '10ms', max_cooldown = '10ms' }"});
  auto daemon = start();
  ASSERT_TRUE(becomes("health", "flapping"));
  EXPECT_EQ(daemon->stop(), 0);
  db.execute("UPDATE weir.breakers SET trips[1] = trips[1] - 3600000 WHERE source LIKE '%log1'");
  daemon = start();
  EXPECT_TRUE(eventually([&] { return metric(*daemon, "weir_source_health{health=\"dead\"", "log1") == 1; }));
  EXPECT_TRUE(eventually([&] { return metric(*daemon, "weir_source_health{health=\"flapping\"", "log0") == 1; }));
  EXPECT_GE(metric(*daemon, "weir_breaker_down_seconds", "log1"), 3600);
  EXPECT_THAT(weir({"status"}).out, testing::AllOf(testing::ContainsRegex("log0 .* flapping"),
                                                   testing::ContainsRegex("log1 .* dead +6.m .*HTTP 503")));
}

TEST_F(BreakerCommands, ADrillRefusesCallsAndLosesNothing) {
  const sim::Log& log = add_log(LogProtocol::tiled, 12'000);
  configure({.ct = "breaker.inject_percent = 25"});
  EXPECT_EQ(once().status, 0);
  EXPECT_GT(listed()["refused"], 0);
  expect_issuances(log.watched());
}

TEST_F(BreakerCommands, StatusNamesTheStageThatSetsThePace) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  configure({.ct = "[pipelines.ct]\nrate = '20000/h'"});
  const auto daemon = start();
  const auto paced_by = [&](const char* stage) {
    return eventually([&] { return json::parse(weir({"status", "--json"}).out)["lanes"][0]["pace_set_by"] == stage; });
  };
  ASSERT_TRUE(verifies(log));
  EXPECT_TRUE(paced_by("producer"));
  store::Connection{db.endpoint()}.transact([&](store::Transaction& transaction) {
    transaction.query("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK weir.certificates");
    log.grow(25'000);
    EXPECT_TRUE(paced_by("enrich"));
    EXPECT_GT(metric(*daemon, "weir_stage_in_flight", "enrich"), 0);
  });
  EXPECT_TRUE(paced_by("rate"));
  EXPECT_GT(metric(*daemon, "weir_stage_latency_seconds_sum", "enrich"), 0);
  EXPECT_GT(metric(*daemon, "weir_batches_total", "timeout"), 0);
}

}  // namespace
}  // namespace weir::test
