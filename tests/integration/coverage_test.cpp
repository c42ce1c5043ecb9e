#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const char* const webhook_target = "[[alerts]]\nkind = 'webhook'\nurl = 'HOOKS/webhook'\n";

using Coverage = WatchDeployment;

TEST_F(Coverage, GivesWhatAPeriodHeldAndWhatIsMissing) {
  log.grow(98);
  poll();
  db.execute("UPDATE weir.ct_heads SET seen_at = now() - interval '3 days'");
  log.grow(50);
  poll();
  const json recent = json_of({"coverage", "--since", "2d"});
  EXPECT_EQ(recent["complete"], true);
  EXPECT_EQ(recent["logs"][0]["begin_index"], 100);
  EXPECT_EQ(recent["logs"][0]["verified"], 50);

  log.grow(50);
  log.behave({.tamper_times = 100, .tamper_index = 170});
  EXPECT_EQ(once().status, 1);
  db.execute("UPDATE weir.ct_logs SET tree_size = 230");
  const json whole = json_of({"coverage"});
  EXPECT_EQ(whole["logs"][0]["read"], 200);
  EXPECT_EQ(whole["logs"][0]["verified"], 150);
  EXPECT_THAT(weir({"coverage"}).out, testing::ContainsRegex("incomplete.*unverified +150 +200.*unread +200 +230"));
  EXPECT_THAT(json_of({"coverage", "--until", "4d"})["missing"], IsEmpty());
}

TEST_F(Coverage, WhatWasReadUnderNarrowerRulesOrIsADeadLetterIsMissing) {
  poll();
  watch("patterns = ['^vpn']");
  log.add_der("junk");
  poll();
  EXPECT_THAT(weir({"coverage"}).out, testing::ContainsRegex("earlier rules +0 +2 .*dead letter +2 +3 "));
}

TEST_F(Coverage, TheTimeBeforeTheStartIsMissing) {
  configure({.start = "head"});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(json_of({"coverage", "--since", "1d"})["missing"][0]["kind"], "before the start");
}

TEST_F(Coverage, AFailingOrDisabledLogIsIncompleteInEveryInterface) {
  const auto daemon = start();
  const auto wait_for_verdict = [&](bool is_complete) {
    return eventually([&] {
      return weir({"coverage", "--check"}).status == (is_complete ? 0 : 1) &&
             json_of({"status"})["coverage"]["complete"] == is_complete &&
             metric(*daemon, "weir_coverage_complete") == (is_complete ? 1 : 0);
    });
  };
  ASSERT_TRUE(wait_for_verdict(true));
  log.behave({.fail_every = 1});
  ASSERT_TRUE(wait_for_verdict(false));
  EXPECT_EQ(json_of({"coverage"})["missing"][0]["kind"], "failing");
  EXPECT_EQ(metric(*daemon, "weir_coverage_gaps", "failing"), 1);
  log.behave({});
  ASSERT_EQ(weir({"breaker", "reset", "ct"}).status, 0);
  ASSERT_TRUE(wait_for_verdict(true));

  EXPECT_EQ(daemon->stop(), 0);
  ASSERT_EQ(weir({"breaker", "disable", "ct"}).status, 0);
  EXPECT_EQ(json_of({"coverage"})["missing"][0]["kind"], "disabled");
}

TEST_F(Coverage, AListedLogThatCannotBeReadIsMissing) {
  json list = json::parse(sim.log_list());
  list["operators"][0]["logs"].push_back({{"description", "Bad key"}, {"url", sim.url() + "/bad/"}, {"key", "AAAA"}});
  scratch.write("list.json", list.dump());
  use_config(scratch.write(
      "weir.toml", format_storage_settings() + "http.listen = '127.0.0.1:0'\nsources.ct.log_list = 'list.json'"));
  EXPECT_EQ(once().status, 1);
  EXPECT_THAT(weir({"coverage"}).out, testing::ContainsRegex("incomplete.*Bad key.*log list"));
}

TEST_F(Coverage, ALogListThatHasNotBeenReadForADayMayLackLogs) {
  poll();
  sim.set_list_down(true);
  for (const auto& file : std::filesystem::directory_iterator{scratch.path() / "state"}) {
    if (file.path().extension() == ".json") last_write_time(file, file.last_write_time() - std::chrono::hours{25});
  }
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return weir({"coverage"}).out.contains("has not been read for over a day"); }));
  sim.set_list_down(false);
  EXPECT_TRUE(eventually([&] { return weir({"coverage", "--check"}).status == 0; }));
}

class Retirement : public WatchDeployment {
 protected:
  Retirement() {
    sim.add_log("remaining", LogProtocol::rfc6962);
    watch("", {}, webhook_target);
    poll();
    issue({.names = {"vzorbank-login.test"}});
  }
};

TEST_F(Retirement, ALogThatRetiresWhileWeirIsStoppedIsReadToItsFinalHead) {
  sim.set_state(log, "retired");
  poll();
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbank-login.test 80 new"));
  EXPECT_EQ(weir({"coverage", "--check"}).status, 0);
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return weir({"status"}).out.contains(" retired "); }));
  EXPECT_THAT(findings("silence"), IsEmpty());
}

TEST_F(Retirement, ARetiredLogThatFailsIsAGapAndAnAlertUntilItIsRead) {
  sim.set_state(log, "retired");
  log.behave({.fail_every = 1});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return services.hooks.count("any entries from 2 on were not read") == 1; }));
  EXPECT_THAT(db.column("SELECT kind FROM weir.coverage_gaps"), ElementsAre("retired"));
  EXPECT_EQ(weir({"coverage", "--check"}).status, 1);

  log.behave({});
  ASSERT_EQ(weir({"breaker", "reset", "ct"}).status, 0);
  ASSERT_TRUE(eventually([&] { return rows("findings WHERE reasons[3] LIKE 'it recovered at %'") == 1; }));
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbank-login.test 80 new"));
  EXPECT_EQ(weir({"coverage", "--check"}).status, 0);
}

TEST_F(Retirement, ALogThatVanishesFromTheListIsAGapAndAnAlert) {
  sim.set_state(log, "pending");
  poll();
  EXPECT_EQ(services.hooks.count("the log list no longer has its address"), 1);
  EXPECT_EQ(json_of({"coverage"})["missing"][0]["kind"], "retired");
}

using Recovery = WatchDeployment;

TEST_F(Recovery, MisbehaviourIsCountedAndNotesItsRecoveryAndTheTargetHearsOfARetraction) {
  const std::string slack_target = "[[alerts]]\nkind = 'slack'\nurl = 'HOOKS/slack'\n";
  watch("patterns = ['^forged']", {}, webhook_target + slack_target);
  log.grow(600);
  log.behave({.tamper_times = 1'000'000, .tamper_index = 300});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] {
    return rows("alerts WHERE delivered_at IS NOT NULL") == 4 && rows("coverage_gaps WHERE since IS NOT NULL") == 1;
  }));
  EXPECT_EQ(metric(*daemon, "weir_findings_total", "log_misbehaviour"), 1);
  EXPECT_EQ(daemon->stop(), 0);

  log.behave({});
  poll();
  EXPECT_THAT(db.column("SELECT reasons[2] FROM weir.findings"), ElementsAre(HasSubstr("entries 0 to 601 verified")));
  std::vector<json> retractions;
  for (const sim::Visit& visit : services.hooks.visits()) {
    if (visit.body.contains(R"("type":"retraction")")) retractions.push_back(json::parse(visit.body));
  }
  ASSERT_EQ(retractions.size(), 1);
  EXPECT_EQ(retractions[0]["alerts"][0]["finding"]["subject"], "forged.example.com");
  EXPECT_EQ(services.hooks.count(retractions[0]["alerts"][0]["id"].get<std::string>()), 2);
  EXPECT_EQ(services.hooks.count("weir: retracted: 1 finding"), 1);
}

using Notices = WatchDeployment;

TEST_F(Notices, CheckTheLogAndStatusSayThatThereIsNoAlertTarget) {
  for (const std::string& output : {weir({"check"}).err, once().err, weir({"status"}).out})
    EXPECT_THAT(output, HasSubstr("there is no alert target"));
  watch("", {}, webhook_target);
  EXPECT_THAT(once().err + weir({"check"}).err, Not(HasSubstr("no alert target")));
  EXPECT_THAT(json_of({"status"})["warnings"], IsEmpty());
}

TEST_F(Notices, CheckTheLogAndStatusSayThatAReloadRemovesMostOfTheWatchlist) {
  const std::string expected = "this config removes 2 of the 3 items watched before";
  serve("domains = ['a.test', 'b.test', 'c.test']", {{"ct", ""}});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  serve("domains = ['a.test', 'b.test']", {{"ct", ""}});
  EXPECT_THAT(weir({"check"}).err, Not(HasSubstr("removes")));
  serve("domains = ['a.test']", {{"ct", ""}});
  EXPECT_THAT(weir({"check"}).err, HasSubstr(expected));
  daemon->signal(SIGHUP);
  EXPECT_TRUE(daemon->eventually_logs(expected));
  EXPECT_TRUE(eventually([&] { return weir({"status"}).out.contains(expected); }));
  EXPECT_THAT(weir({"check"}).err, HasSubstr(expected));
}

TEST_F(Notices, CheckAndStatusNameTheDomainsWithoutABaseline) {
  configure({.domains = "['a.test', 'www.a.test', 'b.test']",
             .start = "head",
             .ct = fmt::format("[sources.crtsh]\nbase_url = '{}/crtsh'\nmax_domains = 1", sim.url())});
  EXPECT_THAT(weir({"check"}).out, HasSubstr("alerts: .a.test, .b.test.\n"));
  poll();
  for (const char* command : {"check", "status"}) {
    EXPECT_THAT(weir({command}).out, HasSubstr("No baseline yet for 1 domain"));
    EXPECT_EQ(json_of({command})["domains_without_baseline"], json::parse(R"({"count": 1, "domains": [".b.test"]})"));
  }
}

TEST_F(Notices, CheckCountsAppDevelopers) {
  serve("app_developers = [1]", {{"itunes", ""}});
  EXPECT_THAT(weir({"check"}).out, HasSubstr("watching 1 app developer."));
}

}  // namespace
}  // namespace weir::test
