#include <boost/asio/io_context.hpp>
#include <boost/asio/local/datagram_protocol.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using testing::HasSubstr;

class Reload : public WatchDeployment {
 protected:
  Reload() : WatchDeployment{ServerMode::dedicated} {}

  void run_daemon(Launch launch = {}) {
    daemon = std::make_unique<Process>(command({"run"}), std::move(launch));
    ASSERT_TRUE(verifies(log));
  }

  void reload() {
    const std::size_t known = daemon->err().size();
    daemon->signal(SIGHUP);
    ASSERT_TRUE(eventually([&] { return daemon->err().find("reloaded the config", known) != std::string::npos; }))
        << daemon->err();
  }

  std::unique_ptr<Process> daemon;
};

TEST_F(Reload, TheWatchlistAndTheTargetsChangeInPlace) {
  run_daemon();
  watch("patterns = ['^vpn-']", {}, "[[alerts]]\nkind = 'webhook'\nurl = 'HOOKS/new'\nmin_score = 1");
  reload();
  issue({.names = {"vpn-gate.test"}});
  EXPECT_TRUE(eventually([&] { return services.hooks.count("vpn-gate.test") == 1; }));
  EXPECT_TRUE(verifies(log));
  EXPECT_EQ(metric(*daemon, "weir_pipeline_messages_total", R"(pipeline="ct")"), 4);

  watch();
  reload();
  EXPECT_THAT(http_get(*daemon, "/metrics").body,
              testing::Not(HasSubstr(R"(weir_breaker_state{source="alert-webhook"})")));
  EXPECT_TRUE(eventually([&] { return rows("alert_targets") == 0; }));
  EXPECT_EQ(daemon->stop(), 0);
}

TEST_F(Reload, ReloadsUnderLoadLoseAndDoubleNothing) {
  const auto configure_with = [&](const std::string& rate) {
    serve("domains = ['.example.com']", {{"ct", ""}, {"rdap", ""}},
          fmt::format("[pipelines.ct]\nrate = '{}'\n[[alerts]]\nkind = 'jsonl'\npath = 'out'\nmin_score = 1", rate));
  };
  configure_with("2000/s");
  run_daemon();
  log.grow(20'000);
  for (int round = 1; round <= 5; ++round) {
    ASSERT_TRUE(eventually([&] { return coverage(log, "next_index") > round * 1000L; }));
    if (round == 5) configure_with("1000000/s");
    reload();
  }
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(daemon->stop(), 0);
  poll();
  expect_issuances(log.watched());
  EXPECT_EQ(rows("alerts WHERE delivered_at IS NOT NULL"), rows("findings"));
  EXPECT_EQ(std::ranges::count(slurp(scratch.path() / "out"), '\n'), rows("findings"));
}

TEST_F(Reload, ABreakerKeepsItsStateAndTakesTheNewPolicy) {
  watch("", {{"ct", "breaker = { consecutive = 0, failures = 0 }"}});
  run_daemon();
  log.behave({.fail_every = 1});
  ASSERT_TRUE(eventually([&] { return log.ledger().faults > 3; }));
  EXPECT_EQ(metric(*daemon, "weir_breaker_state"), 0);
  watch("", {{"ct", "breaker = { consecutive = 1, cooldown = '1h' }"}});
  reload();
  ASSERT_TRUE(daemon->eventually_logs("breaker open"));
  const std::uint64_t requests = log.ledger().requests;
  reload();
  EXPECT_TRUE(eventually([&] { return metric(*daemon, "weir_breaker_state") == 2; }));
  EXPECT_EQ(log.ledger().requests, requests);
}

TEST_F(Reload, ABadFileKeepsTheOldSettingsAndSaysWhy) {
  run_daemon();
  watch("brandz = ['other']");
  daemon->signal(SIGHUP);
  ASSERT_TRUE(daemon->eventually_logs("the old settings stay"));
  EXPECT_THAT(daemon->err(), HasSubstr("services.toml:7: watch.brandz: unknown key"));
  EXPECT_EQ(metric(*daemon, "weir_config_loaded"), 0);
  issue({.names = {"vzorbank-login.test"}});
  EXPECT_TRUE(daemon->eventually_logs("lookalike for vzorbank-login.test"));

  watch("", {}, "[certstream]\nlisten = '127.0.0.1:0'");
  reload();
  EXPECT_THAT(daemon->err(), HasSubstr("[certstream] takes effect at the next start"));
  EXPECT_EQ(metric(*daemon, "weir_config_loaded"), 1);
}

TEST_F(Reload, SystemdHearsOfEachStateAndIsFedWithoutADatabase) {
  using Datagrams = boost::asio::local::datagram_protocol;
  boost::asio::io_context context;
  const std::string path = scratch.path() / "notify";
  Datagrams::socket socket{context, Datagrams::endpoint{path}};
  const auto await = [&](const std::string& text) {
    for (std::string heard; !heard.contains(text);) {
      heard.resize(4096);
      heard.resize(socket.receive(boost::asio::buffer(heard)));
    }
  };
  daemon = std::make_unique<Process>(
      command({"run"}),
      Launch{.environment = {"NOTIFY_SOCKET=" + path, "WATCHDOG_USEC=400000", "WEIR_DATABASE_URL=host=" + path}});
  await("READY=1");
  await("WATCHDOG=1\nSTATUS=NO DATABASE");
  daemon->signal(SIGHUP);
  await("RELOADING=1");
  await("READY=1");
  await("WATCHDOG=1");
  daemon->signal(SIGTERM);
  await("STOPPING=1");
  socket.close();
  EXPECT_EQ(daemon->wait(), 0);
}

TEST_F(Reload, ASecretComesFromACredential) {
  watch("hosts = ['192.0.2.1']", {{"shodan", "# api_key is a credential"}});
  EXPECT_EQ(weir({"check"}).status, 2);
  scratch.write("weir_shodan_api_key", std::string{sim::api_key} + '\n');
  EXPECT_EQ(
      run(command({"run", "--once"}), {.environment = {"CREDENTIALS_DIRECTORY=" + scratch.path().string()}}).status, 0);
  std::filesystem::create_directory(scratch.path() / "credentials");
  scratch.write("credentials/shodan_api_key", sim::api_key);
  EXPECT_EQ(json_of({"lookup", "shodan", "192.0.2.2"})["origin"], "live");
}

}  // namespace
}  // namespace weir::test
