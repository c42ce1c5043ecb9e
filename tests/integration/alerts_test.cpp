#include "weir/store/alerts.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

std::string target(const std::string& kind, const std::string& more = "") {
  return fmt::format("[[alerts]]\nkind = '{0}'\nurl = 'HOOKS/{0}/hunter2'\n{1}\n", kind, more);
}

class Alerts : public WatchDeployment {
 protected:
  std::vector<json> received(const std::string& kind = "webhook") {
    std::vector<json> bodies;
    for (const sim::Visit& visit : hooks.visits()) {
      if (visit.target.starts_with('/' + kind)) bodies.push_back(json::parse(visit.body));
    }
    return bodies;
  }

  sim::Hooks& hooks = services.hooks;
};

TEST_F(Alerts, EachTargetGetsAFindingOnceInItsOwnFormat) {
  watch("", {},
        target("webhook") + target("slack") + target("teams") + target("mattermost") +
            target("discord", "min_score = 90") + "[[alerts]]\nkind = 'jsonl'\npath = 'out.jsonl'");
  issue({.names = {"vzorbank-login.test", "vzorbnak.test"}});
  poll();
  issue({.names = {"vzorbank-login.test"}});
  poll();
  EXPECT_EQ(hooks.count(), 4);
  EXPECT_EQ(received().at(0)["finding"]["subject"], "vzorbank-login.test");
  EXPECT_EQ(received().at(0)["finding"]["index"], 2);
  EXPECT_EQ(received("slack").at(0)["text"], "weir: lookalike 80: vzorbank-login[.]test");
  EXPECT_EQ(received("teams").at(0)["attachments"][0]["content"]["type"], "AdaptiveCard");
  EXPECT_EQ(json::parse(slurp(scratch.path() / "out.jsonl"))["finding"]["score"], 80);

  EXPECT_EQ(json_of({"alerts", "test"}).size(), 6);
  EXPECT_EQ(received("discord").at(0)["allowed_mentions"]["parse"], json::array());
  EXPECT_EQ(hooks.count("wait=true"), 1);
  EXPECT_EQ(status(scratch.path() / "state/webhook.secret").permissions() & std::filesystem::perms::others_read,
            std::filesystem::perms::none);
}

TEST_F(Alerts, EnrichmentDelaysNoAlertAndCanCauseOne) {
  watch("", {{"rdap", ""}}, target("webhook"));
  services.rdap.behave({.fail_every = 1});
  services.rdap.put("vzorbnak.test", sim::format_time(sim::today(), "%F"), "R");
  services.rdap.put("vzorbank-login.test", sim::format_time(sim::today(), "%F"), "R");
  issue({.names = {"vzorbank-login.test", "vzorbnak.test"}});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return hooks.count() == 1; }));
  services.rdap.behave({});
  ASSERT_TRUE(
      eventually([&] { return rows("evidence") == 2 && rows("alerts WHERE urgent AND delivered_at IS NULL") == 0; }));
  EXPECT_EQ(hooks.count(), 2);
  EXPECT_THAT(received().at(1)["finding"]["reasons"].dump(), HasSubstr("it was registered on"));
}

TEST_F(Alerts, ACrashOrAnOutageRepeatsTheSameId) {
  watch("", {}, target("webhook", "timeout = '2m'"));
  hooks.behave({.hang = 1});
  issue({.names = {"vzorbank-login.test"}});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return hooks.count() == 1; }));
  daemon->stop(SIGKILL);
  hooks.behave({});
  hooks.script("", {.status = 404, .body = "no such hook: hunter2"}, 1);
  const Finished result = once();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(received(), testing::AllOf(testing::SizeIs(3), testing::Each(received().front())));
  EXPECT_EQ(rows("alerts WHERE delivered_at IS NOT NULL"), 1);
  EXPECT_THAT(result.err + weir({"check"}).out + *db.column("SELECT schema_to_xml('weir', true, false, '')").begin(),
              Not(HasSubstr("hunter2")));
}

TEST_F(Alerts, DiscordsNotFoundStopsTheTargetAndKeepsItsErrorText) {
  watch("", {}, target("discord"));
  hooks.script("", {.status = 404, .body = R"({"message": "Unknown Webhook", "code": 10015})"});
  issue({.names = {"vzorbank-login.test", "vzorbank-verify.test"}});
  EXPECT_THAT(once().err, HasSubstr("its webhook does not exist (HTTP 404: Unknown Webhook)"));
  EXPECT_EQ(hooks.count(), 1);
  EXPECT_EQ(rows("alerts WHERE delivered_at IS NULL"), 2);
}

TEST_F(Alerts, RetryAfterIsHonoured) {
  watch("", {}, target("discord"));
  hooks.script("", {.status = 429, .body = R"({"retry_after": 599.5})"});
  issue({.names = {"vzorbank-login.test"}});
  EXPECT_THAT(once("3s").err, HasSubstr("alert-discord: given up after making no progress: throttled until"));
  EXPECT_EQ(hooks.count(), 1);
  EXPECT_GT(db.number("SELECT (paused_until / 1e6 - extract(epoch FROM now()))::int FROM weir.meters"), 400);
}

TEST_F(Alerts, AReplyThatIsNestedTooDeeplyIsNotRead) {
  watch("", {}, target("discord"));
  const std::string deep = std::string(200, '[') + std::string(200, ']');
  hooks.script("", {.status = 429, .body = fmt::format(R"({{"retry_after": 599.5, "more": {}}})", deep)}, 1);
  issue({.names = {"vzorbank-login.test"}});
  EXPECT_EQ(once("20s").status, 0);
  EXPECT_EQ(hooks.count(), 2);
}

TEST_F(Alerts, ARefusedMessageIsADeadLetterThatCanBeReplayed) {
  watch("", {}, target("webhook"));
  hooks.script("", {.status = 413, .body = "invalid_payload"}, 1);
  issue({.names = {"vzorbank-login.test"}});
  poll();
  EXPECT_EQ(rows("dead_letters WHERE error LIKE '%invalid_payload' AND position('vzorbank-login' IN payload) > 0"), 1);
  EXPECT_EQ(json_of({"status"})["alerts"][0]["undelivered"], 1);
  EXPECT_EQ(json_of({"dlq", "replay"})["queued"], 1);
  poll();
  EXPECT_EQ(received().at(0), received().at(1));
  EXPECT_EQ(json_of({"status"})["alerts"][0]["undelivered"], 0);
}

TEST_F(Alerts, FiveRefusedMessagesHoldUpTheNextForTenMinutesOnly) {
  watch("", {}, target("webhook"));
  issue({.names = {"vzorbank-login.test"}});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return rows("meters WHERE answers = 1") == 1 && rows("jobs") == 0; }));
  db.execute(R"(
    INSERT INTO weir.jobs (source, kind, subject, gate, priority, paid, watched, due_at, failures, answers_seen)
    SELECT 'alert-webhook', 'message', gen_random_uuid(), 'alert-webhook', 80, false, true, now() + interval '1h', 3, 1
    FROM generate_series(1, 5))");
  db.transact(
      [](store::Transaction& transaction) { EXPECT_TRUE(store::lock_backlog(transaction, "alert-webhook", {}).busy); });
  db.execute("UPDATE weir.jobs SET queued_at = now() - interval '11 min'");
  issue({.names = {"vzorbank-login2.test"}});
  EXPECT_TRUE(eventually([&] { return hooks.count("vzorbank-login2.test") == 1; }));
}

TEST_F(Alerts, AStormBecomesADigestThatLosesNothing) {
  watch("", {}, target("webhook") + target("slack"));
  sim::Issuance many{.names = {"vzorbank.example.worst.test"}};
  for (int i = 0; i < 449; ++i) many.names.push_back(fmt::format("vzorbank-login{}.test", i));
  issue(many);
  poll();
  ASSERT_EQ(received("slack").size(), 1);
  EXPECT_THAT(received("slack")[0].dump(),
              testing::ContainsRegex("450 findings.*lookalike 85: vzorbank.*worst.*and 440 more"));
  Strings subjects;
  for (const json& digest : received()) {
    for (const json& alert : digest["alerts"]) subjects.insert(alert["finding"]["subject"]);
  }
  EXPECT_EQ(received().size(), 5);
  EXPECT_EQ(subjects.size(), 450);
}

TEST_F(Alerts, LesserFindingsWaitForTheDigestUnlessDismissed) {
  watch("", {}, target("webhook"));
  issue({.names = {"vzorbnak.test", "vzrobank.test", "www.vzorbank.example"}});
  poll();
  EXPECT_EQ(hooks.count(), 0);
  EXPECT_EQ(weir({"findings", "dismiss", "vzrobank.test"}).status, 0);
  db.execute("UPDATE weir.alerts SET raised_at = now() - interval '1 day'");
  poll();
  EXPECT_EQ(received().at(0)["urgent"], false);
  EXPECT_EQ(received().at(0)["count"], 2);
}

TEST_F(Alerts, ASourceThatStaysDeadAndALogThatFallsBehindAreReportedOnce) {
  watch("companies = [99000024]", {{"ares", "breaker.consecutive = 1"}}, target("webhook"));
  services.ares.behave({.fail_every = 1});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  log.behave({.fail_every = 1});
  ASSERT_TRUE(eventually([&] { return rows("troubles") == 2; }));
  EXPECT_EQ(rows("findings"), 0);
  db.execute("UPDATE weir.troubles SET since = now() - interval '16 min'");
  ASSERT_TRUE(eventually([&] { return hooks.count(R"("kind":"silence")") == 2; }));

  services.ares.behave({});
  log.behave({});
  for (const char* source : {"ares", "ct"}) EXPECT_EQ(weir({"breaker", "reset", source}).status, 0);
  EXPECT_TRUE(eventually([&] { return rows("findings WHERE reasons[3] LIKE 'it recovered at %'") == 2; }));
  EXPECT_EQ(hooks.count(), 2);
}

TEST_F(Alerts, OneFailingRegistryIsSilentUnderItsOwnName) {
  watch("", {{"rdap", "breaker.consecutive = 1"}}, target("webhook"));
  services.rdap.script("/one/", {.status = 500});
  issue({.names = {"vzorbnak.com", "vzorbnak.test"}});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] {
    return rows("answers WHERE subject = 'vzorbnak.test'") == 1 && rows("troubles WHERE source LIKE 'rdap%'") > 0;
  }));
  EXPECT_THAT(db.column("SELECT source FROM weir.troubles WHERE source LIKE 'rdap%'"),
              testing::ElementsAre(testing::StartsWith("rdap:127.0.0.1")));
}

TEST_F(Alerts, ASpentQuotaIsSilenceForPollsButNotForLookUps) {
  watch("hosts = ['192.0.2.0/24']", {{"shodan", "monthly_quota = 0"}, {"virustotal", "daily_quota = 0"}},
        target("webhook"));
  enqueue("virustotal", "ip", {{"192.0.2.1", 70}}, true);
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return rows("troubles WHERE source = 'shodan'") == 1; }));
  EXPECT_EQ(rows("troubles WHERE source = 'virustotal'"), 0);
  db.execute("UPDATE weir.troubles SET since = now() - interval '16 min' WHERE source = 'shodan'");
  EXPECT_TRUE(eventually([&] { return hooks.count("the quota is spent") == 1; }));
}

using Exports = WatchDeployment;

TEST_F(Exports, OnlyWhatIsConfirmedAndNotOursIsToBeBlocked) {
  watch("patterns = ['^vpn']");
  issue({.names = {"vzorbank-login.test", "vzorbnak.test", "vzrobank.test", "vpn.vzorbank.example", "vzorbank.rpz-ip"},
         .authority = "=cmd|' /c x'!A0;=1"});
  poll();
  db.execute(
      "INSERT INTO weir.findings (kind, key, subject, score, reasons) VALUES ('company_change', 'k', '00064581', 70, "
      "'{=1+1}')");
  EXPECT_EQ(weir({"findings", "confirm", "vzorbank-login.test", "vzorbank.rpz-ip", "00064581"}).status, 0);
  const std::int64_t own_pattern_id = db.number("SELECT id FROM weir.findings WHERE kind = 'pattern'");
  EXPECT_EQ(weir({"findings", "confirm", std::to_string(own_pattern_id)}).status, 0);
  EXPECT_EQ(weir({"findings", "dismiss", "vzrobank.test"}).status, 0);

  const std::string zone = weir({"export", "--format", "rpz"}).out;
  EXPECT_THAT(zone,
              testing::EndsWith("NS localhost.\nvzorbank-login.test IN CNAME .\n*.vzorbank-login.test IN CNAME .\n"));
  const Finished checked = run({"named-checkzone", "rpz.example", scratch.write("zone", zone)});
  EXPECT_EQ(checked.status, 0) << checked.out;

  const std::string csv = weir({"export", "--format", "CSV"}).out;
  EXPECT_THAT(csv, testing::AllOf(HasSubstr(R"("'00064581",70,"confirmed","'=1+1")"), HasSubstr(";'=1")));
  EXPECT_EQ(std::ranges::count(weir({"export", "--format", "jsonl", "--status", "confirmed"}).out, '\n'), 4);

  const std::string stix = weir({"export", "--format", "stix"}).out;
  EXPECT_EQ(stix, weir({"export", "--format", "stix"}).out);
  // The id is from Python's uuid5, by the recipe in the STIX specification.
  EXPECT_THAT(stix, testing::AllOf(HasSubstr("domain-name--4b6477c3-28cd-5d3e-8af0-1a61e78d556b"),
                                   HasSubstr("[domain-name:value = 'vzorbank-login.test']"),
                                   Not(HasSubstr("value = 'vzorbnak")), Not(HasSubstr("value = 'vpn.vzorbank.example")),
                                   Not(HasSubstr("\"vzrobank.test"))));
  const json misp = json::parse(weir({"export", "--format", "misp"}).out);
  Strings blocked;
  for (const json& attribute : misp["Event"]["Attribute"]) {
    if (attribute["to_ids"] == true) blocked.insert(attribute["value"]);
  }
  EXPECT_THAT(blocked, testing::ElementsAre("vzorbank-login.test", "vzorbank.rpz-ip"));

  serve("", {});
  EXPECT_EQ(weir({"findings", "dismiss", "vzorbank-login.test"}).status, 0);
  EXPECT_THAT(weir({"export", "--format", "rpz"}).out, Not(HasSubstr("CNAME")));
  EXPECT_THAT(weir({"export", "--format", "stix"}).out, HasSubstr("valid_until"));
}

}  // namespace
}  // namespace weir::test
