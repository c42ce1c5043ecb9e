#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/deployment.hpp"

namespace weir::test {
namespace {

using namespace std::string_literals;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class Ct : public Deployment {};
class CtLog : public EitherProtocol {};
INSTANTIATE_TEST_SUITE_P(, CtLog, both_protocols, protocol_name);

class CtOverTls : public Deployment {
 protected:
  CtOverTls() : Deployment{{.tls = true}} {}
};

TEST_F(CtOverTls, EachIssuanceIsOneRowAndOneFindingHoweverManyLogsCarryIt) {
  const sim::Log& classic = add_log(LogProtocol::rfc6962, 2001);
  const sim::Log& tiled = add_log(LogProtocol::tiled, 3000);
  add_log(LogProtocol::tiled, 0);
  configure({.ct = R"(contact = "ops@firm.test")"});
  EXPECT_EQ(once().status, 0);
  expect_issuances(sim.watched());
  EXPECT_EQ(coverage(classic, "verified_size"), 2001);
  EXPECT_EQ(coverage(tiled, "verified_size"), 3000);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.sightings WHERE verified"), 21 + 30);
  EXPECT_THAT(tiled.ledger().user_agent, testing::MatchesRegex(R"(weir/.* \(ops@firm.test\))"));

  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(classic.ledger().entries_served, 2001);
}

TEST_F(CtOverTls, TheUserAgentHasTheConfiguredProductAndTheContactOption) {
  const sim::Log& log = add_log(LogProtocol::tiled, 2);
  configure({.ct = "user_agent = 'acme-monitor/1.0'\ncontact = 'ops@firm.test'"});
  EXPECT_EQ(weir({"run", "--once", "--contact", "https://firm.test/soc"}).status, 0);
  EXPECT_EQ(log.ledger().user_agent, "acme-monitor/1.0 (https://firm.test/soc)");
  const Finished refused = weir({"check", "--contact", "www.firm.test"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("--contact: write an e-mail address"));
}

TEST_P(CtLog, StartsAtTheHeadAndVerifiesWhatFollows) {
  sim::Log& log = add_log(GetParam(), 66'000);
  configure({.start = "head"});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(coverage(log, "first_index"), 66'000);
  EXPECT_EQ(coverage(log, "verified_size"), 66'000);
  log.grow(700);
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(coverage(log, "verified_size"), 66'700);
  expect_issuances(log.watched(66'000));
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.coverage_gaps"), 0);
}

TEST_P(CtLog, WhatOperatorsNormallyDoIsNoFailure) {
  sim::Log& log = add_log(GetParam(), 1000,
                          {.page_size = 32,
                           .delay_ms = 5,
                           .gzip = 1,
                           .throttle_every = 7,
                           .stale_every = 5,
                           .drop_partial_tiles = 1,
                           .junk_signatures = 1});
  const auto daemon = start();
  for (const std::uint64_t more : {1U, 23U, 300U, 256U, 777U}) {
    const std::uint64_t requests = log.ledger().requests;
    ASSERT_TRUE(eventually([&] { return log.ledger().requests > requests; }));
    log.grow(more);
  }
  ASSERT_TRUE(verifies(log));
  expect_issuances(log.watched());
  EXPECT_GT(metric(*daemon, "weir_source_replies_total", "throttled"), 0);
  EXPECT_EQ(metric(*daemon, "weir_source_replies_total", "outage"), 0);
  EXPECT_EQ(metric(*daemon, "weir_pipeline_messages_total"), log.size());
  EXPECT_EQ(daemon->stop(), 0);
}

TEST_P(CtLog, AnUnreadableEntryIsADeadLetterAndOddOnesAreStillMatched) {
  sim::Log& log = add_log(GetParam(), 0);
  log.add_der("not a certificate");
  log.add({.number = 1, .names = {"a.example.com\0.evil.test"s}}, true);
  log.add({.number = 2, .common_name = "CN.Example.com"}, false);
  log.add({.number = 3, .names = {"*.com"}}, false);
  log.add({.number = 4, .names = {"notexample.com", "example.com.evil.test"}}, false);
  EXPECT_EQ(once().status, 0);
  EXPECT_THAT(db.column("SELECT subject FROM weir.findings"), ElementsAre("*.com", "a.example.com", "cn.example.com"));
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.dead_letters WHERE position('not a certificate' IN payload) > 0"), 1);
  const json letter = json::parse(weir({"dlq", "list", "--json"}).out).at(0);
  EXPECT_EQ(letter["stage"], "decode");
  EXPECT_EQ(letter["entry_index"], 0);
}

TEST_F(Ct, ARowThatPostgresRejectsIsADeadLetterAndItsBatchGoesThrough) {
  const sim::Log& log = add_log(LogProtocol::tiled, 4000);
  db.execute("ALTER TABLE weir.findings ADD CHECK (subject <> 'www0.example.com')");
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched(2));
  EXPECT_THAT(db.column("SELECT entry_index || stage FROM weir.dead_letters WHERE error LIKE '%check constraint%'"),
              ElementsAre("0enrich", "1enrich"));
}

TEST_F(Ct, TheArchiveStoresEveryIssuanceInTheReferenceTopology) {
  add_log(LogProtocol::rfc6962, 3000);
  add_log(LogProtocol::tiled, 3000);
  configure({.ct = R"(archive = true
    [pipelines.ct]
    concurrency = 20
    min_demand = 5
    max_demand = 20
    batchers.enrich = { concurrency = 4, batch_size = 50, batch_timeout = "500ms" }
    batchers.index = { concurrency = 2, batch_size = 100, batch_timeout = "1s" })"});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.certificates"), 1650);
  EXPECT_EQ(db.column("SELECT key FROM weir.findings"), sim.watched());
}

TEST_F(Ct, TheSmallestSettingsStillFinish) {
  add_log(LogProtocol::rfc6962, 1000, {.page_size = 50});
  add_log(LogProtocol::tiled, 1000);
  configure({.top = "threads = 1", .ct = R"(byte_budget = "1B"
    [pipelines.ct]
    concurrency = 1
    max_demand = 1
    rate = "5000/s"
    batchers.enrich = { concurrency = 1, batch_size = 1 })"});
  EXPECT_EQ(once().status, 0);
  expect_issuances(sim.watched());
}

TEST_F(Ct, TheRateCeilingCountsEntriesAsTheyAreRequested) {
  const sim::Log& log = add_log(LogProtocol::rfc6962, 5000);
  configure({.ct = "[pipelines.ct]\nrate = '600/h'"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return coverage(log, "next_index") >= 576; }));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_LE(log.ledger().entries_served, 600);
}

TEST_F(Ct, ALogThatJoinsTheListIsReadFromItsBeginningAndOneThatLeavesIsRetired) {
  const sim::Log& first = add_log(LogProtocol::rfc6962, 500);
  configure({.start = "head", .ct = "log_list_refresh = '100ms'"});
  const auto daemon = start();
  ASSERT_TRUE(verifies(first));
  const sim::Log& later = add_log(LogProtocol::tiled, 900);
  sim.set_state(first, "retired");
  ASSERT_TRUE(verifies(later));
  expect_issuances(later.watched());
  EXPECT_TRUE(eventually([&] { return metric(*daemon, "weir_ct_logs") == 1; }));
  EXPECT_THAT(weir({"status"}).out, testing::ContainsRegex("log0 +retired"));
}

TEST_F(Ct, TheCachedListStandsInForOneThatIsDown) {
  sim::Log& log = add_log(LogProtocol::tiled, 100);
  sim.set_list_down(true);
  EXPECT_THAT(once("1s").err, HasSubstr("no log list: HTTP 503"));
  sim.set_list_down(false);
  EXPECT_EQ(once().status, 0);
  sim.set_list_down(true);
  log.grow(100);
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(coverage(log, "verified_size"), 200);
}

TEST_F(Ct, ADaemonWithAnotherWatchlistTakesNoLeaseAndSaysWhy) {
  sim::Log& log = add_log(LogProtocol::tiled, 100);
  const auto first = start();
  ASSERT_TRUE(verifies(log));
  configure(
      {.state_dir = "other", .top = fmt::format("database.url = \"{}\"", db.url()), .domains = "['.example.org']"});
  const auto second = start();
  EXPECT_TRUE(second->eventually_logs("another watchlist"));
  EXPECT_EQ(http_get(*second, "/readyz").status, 503);

  EXPECT_EQ(first->stop(), 0);
  log.grow(100);
  ASSERT_TRUE(verifies(log));
  EXPECT_THAT(db.column("SELECT from_index || domains[1] FROM weir.ct_matching JOIN weir.watchlists ON id = watchlist"),
              ElementsAre("0.example.com", "100.example.org"));
}

TEST_F(Ct, CertspotterAcceptsTheSimulatorAndReportsTheSameIssuances) {
  sim::Log& log = add_log(LogProtocol::rfc6962, 3000);
  std::uint64_t number = 1'000'000;
  for (const std::string& name : {"*.example.org"s, "*.www.example.org"s, "a.www.example.org"s, "WWW.Example.ORG."s,
                                  "w*.example.org"s, "?.example.org"s, "example.com"s, "notexample.com"s,
                                  "example.com.test"s, "*.com"s, "www.example.org\0.test"s}) {
    log.add({.number = ++number, .names = {name}}, true);
    log.add({.number = ++number, .common_name = name}, false);
  }
  log.add({.number = ++number, .names = {"last.example.com"}}, false);
  configure({.domains = "['.example.com', 'www.example.net', 'only.invalid', 'www.example.org']"});
  ASSERT_EQ(once().status, 0);

  const Process peer{{"certspotter", "-stdout", "-logs", scratch.write("logs.json", sim.log_list()), "-state_dir",
                      scratch.path() / "peer", "-watchlist",
                      scratch.write("watchlist", ".example.com\nwww.example.net\nonly.invalid\nwww.example.org\n")}};
  ASSERT_TRUE(eventually([&] { return peer.out().contains("last.example.com"); }));
  std::set<std::string> reported;
  bool verified = false;
  ASSERT_TRUE(eventually([&] {
    for (const auto& file : std::filesystem::recursive_directory_iterator{scratch.path() / "peer"}) {
      const std::string name = file.path().filename();
      if (name.ends_with(".v1.json")) reported.insert(json::parse(slurp(file))["tbs_sha256"].get<std::string>());
      if (name == "state.json") verified = json::parse(slurp(file))["verified_position"]["size"] == log.size();
    }
    return verified;
  }));
  EXPECT_EQ(peer.err(), "");
  EXPECT_GT(reported.size(), 25);
  expect_issuances(reported);
}

}  // namespace
}  // namespace weir::test
