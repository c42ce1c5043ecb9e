#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

const char* const webhook_target = "[[alerts]]\nkind = 'webhook'\nurl = 'HOOKS/webhook'\n";

/// True findings must reach the target, through the whole daemon.
class MissedAlerts : public WatchDeployment {
 protected:
  Strings list_alerted_subjects() {
    return db.column(R"(
      SELECT subject FROM weir.alerts JOIN weir.findings f ON f.id = finding WHERE urgent AND delivered_at IS NOT NULL)");
  }
};

TEST_F(MissedAlerts, ACertificateThatALateCrtShAnswerListsFirstAlertsOnce) {
  watch("", {}, webhook_target);
  poll();
  const std::string now = sim::format_time(std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()));
  services.crtsh.script("", {.body = json{{{"id", 1},
                                           {"name_value", "www.vzorbank.example"},
                                           {"issuer_name", "O=Usual CA"},
                                           {"entry_timestamp", "2026-12-01T00:00:00"}},
                                          {{"id", 2},
                                           {"name_value", "www.vzorbank.example"},
                                           {"issuer_name", "O=Stranger CA"},
                                           {"entry_timestamp", now},
                                           {"not_before", "2026-12-01T00:00:00"}}}
                                         .dump()});
  watch("", {{"crtsh", ""}}, webhook_target);
  poll();
  EXPECT_THAT(findings("certificate"), ElementsAre("www.vzorbank.example 10 new", "www.vzorbank.example 80 new"));
  EXPECT_EQ(services.hooks.count("Stranger CA has not been seen to issue"), 1);
}

TEST_F(MissedAlerts, SettingIssuersLaterRescoresValidCertificates) {
  issue({.names = {"www.vzorbank.example"}, .authority = "Stranger CA"});
  issue({.names = {"old.vzorbank.example"}, .authority = "Stranger CA", .is_expired = true});
  poll();
  watch("issuers = ['Simulated Trust']", {}, webhook_target);
  poll();
  EXPECT_THAT(list_alerted_subjects(), ElementsAre("www.vzorbank.example"));
  watch("issuers = ['Stranger CA']", {}, webhook_target);
  poll();
  EXPECT_THAT(findings("certificate"), ElementsAre("old.vzorbank.example 10 new", "www.vzorbank.example 45 new"));
}

TEST_F(MissedAlerts, ABareDomainAndTheRestOfABrandsDomainAreWatched) {
  serve("domains = ['www.vzorbank.example', 'shop.test', '=exact.test']\nbrands = ['vzorbank']", {{"ct", ""}});
  for (const char* name : {"login.vzorbank.example", "pay.shop.test", "www.exact.test"}) issue({.names = {name}});
  poll();
  EXPECT_THAT(db.column("SELECT kind || ' ' || subject FROM weir.findings"),
              ElementsAre("certificate login.vzorbank.example", "certificate pay.shop.test"));
}

TEST_F(MissedAlerts, ALookalikeDismissedAtTheTopScoreReopensForAPhishingHostButNotARenewal) {
  issue({.names = {"vz0rbank-login.top"}});
  poll();
  ASSERT_EQ(weir({"findings", "dismiss", "vz0rbank-login.top"}).status, 0);
  watch("", {}, webhook_target);
  issue({.names = {"vz0rbank-login.top", "www.vz0rbank-login.top"}});
  poll();
  EXPECT_THAT(findings("lookalike"), ElementsAre("vz0rbank-login.top 100 dismissed"));
  issue({.names = {"vz0rbank-login.top", "verify.vz0rbank-login.top"}});
  poll();
  EXPECT_THAT(list_alerted_subjects(), ElementsAre("vz0rbank-login.top"));
}

TEST_F(MissedAlerts, ADecisionOrABlockCoversOneTenantOfAProvider) {
  watch("", {{"virustotal", ""}}, webhook_target);
  issue({.names = {"vzorbank.sites.example"}});
  poll();
  ASSERT_EQ(weir({"findings", "dismiss", "vzorbank.sites.example"}).status, 0);
  issue({.names = {"www.vzorbank-login.sites.example"}});
  poll();
  EXPECT_THAT(list_alerted_subjects(), ElementsAre("vzorbank-login.sites.example"));
  EXPECT_EQ(json_of({"findings", "show", "vzorbank.sites.example"})["related"][0]["subject"],
            "vzorbank-login.sites.example");
  EXPECT_THAT(db.column("SELECT subject FROM weir.answers WHERE summary->>'known' = 'false'"),
              ElementsAre("vzorbank-login.sites.example", "vzorbank.sites.example"));
  EXPECT_EQ(rows("dead_letters"), 0) << "VirusTotal's 404 is an answer";

  ASSERT_EQ(weir({"findings", "confirm", "vzorbank-login.sites.example"}).status, 0);
  EXPECT_THAT(weir({"export", "--format", "rpz"}).out,
              testing::EndsWith(
                  "localhost.\nvzorbank-login.sites.example IN CNAME .\n*.vzorbank-login.sites.example IN CNAME .\n"));
}

TEST_F(MissedAlerts, ABurstOfSiblingsMakesOneAlertAndTheRestWaitForTheDigest) {
  watch("", {}, webhook_target);
  sim::Issuance sibling_issuance;
  for (int i = 0; i < 200; ++i) sibling_issuance.names.push_back(fmt::format("vzorbank-login{}.sites.example", i));
  issue(sibling_issuance);
  poll();
  issue({.names = {"vzorbank-verify.sites.example"}});
  poll();
  ASSERT_EQ(services.hooks.count(), 1);
  EXPECT_EQ(json::parse(services.hooks.visits().front().body)["sibling_count"], 199);
  EXPECT_EQ(rows("alerts WHERE NOT urgent"), 200);
}

TEST_F(MissedAlerts, OurOwnCertificateNeverWaitsBehindLookalikesAndADigestNamesEachKind) {
  watch("issuers = ['Simulated Trust']\npatterns = ['^vpn']", {},
        "[[alerts]]\nkind = 'slack'\nurl = 'HOOKS/slack'\nrate = '50/s'");
  sim::Issuance mixed_issuance{.names = {"vpn.other.test"}};
  for (int i = 0; i < 11; ++i) mixed_issuance.names.push_back(fmt::format("vz0rbank-login{}.top", i));
  issue(mixed_issuance);
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return services.hooks.count() == 1; }));
  EXPECT_THAT(services.hooks.visits().front().body,
              testing::ContainsRegex("pattern 70: vpn.*and 2 more.*11 lookalike, 1 pattern"));

  // The next digest of lookalikes is now a minute away.
  issue({.names = {"vz0rbank-verify.top", "www.vzorbank.example"}, .authority = "Stranger CA"});
  ASSERT_TRUE(eventually([&] { return services.hooks.count() == 2; }));
  EXPECT_THAT(services.hooks.visits().back().body, HasSubstr("weir: certificate 90: www"));
}

TEST_F(MissedAlerts, TheMostSevereVulnerabilityComesFirstAndSetsTheScore) {
  serve("hosts = ['192.0.2.1']", {{"shodan", ""}});
  sim::Port port{.number = 443};
  services.shodan.put("192.0.2.1", {port});
  poll();
  for (int i = 10; i < 25; ++i) port.cves.push_back(fmt::format("CVE-2099-00{}", i));
  port.cvss = {{"CVE-2099-0024", 9.8}, {"CVE-2099-0023", 8.1}, {"CVE-2099-0010", 2.0}};
  services.shodan.put("192.0.2.1", {port});
  poll();
  EXPECT_THAT(take_findings(),
              ElementsAre(testing::ContainsRegex(
                  R"(192.0.2.1 90: [^;]*0024 \(CVSS 9.8\); [^;]*0023 \(CVSS 8.1\); [^;]*0011 .*and 5 more)")));
}

TEST_F(MissedAlerts, ADamagedNameBesideAKnownLookalikeIsADeadLetter) {
  issue({.names = {"vzorbank-login.test"}});
  poll();
  const std::string certificate =
      sim::Issuance{.number = 1, .names = {"vzorbank-login.test", "hidden.test"}}.certificate();
  log.add_der(boost::replace_first_copy(certificate, "\x82\x0bhidden", "\x82\x7fhidden"));
  poll();
  EXPECT_EQ(rows("finding_certificates"), 2);
  const Strings ids = db.column("SELECT id FROM weir.dead_letters WHERE error LIKE 'alternative names%'");
  EXPECT_EQ(ids.size(), 1);
  EXPECT_EQ(weir({"dlq", "replay"}).status, 1);
  EXPECT_EQ(db.column("SELECT id FROM weir.dead_letters WHERE attempts = 2"), ids);
}

TEST_F(MissedAlerts, ANewLogsLiveEntriesComeBeforeItsHistoryWhichResumesAndNeverAlertsWhenExpired) {
  watch("", {}, webhook_target);
  poll();
  sim::Log& added = sim.add_log("added", LogProtocol::rfc6962);
  added.add({.number = 1,
             .names = {"vzorbank-login.test", "old.vzorbank.example"},
             .authority = "Old CA",
             .is_expired = true},
            true);
  added.grow(6000);
  added.add({.number = 2, .names = {"vzorbank-verify.test"}}, true);
  watch("", {}, webhook_target + std::string{"[pipelines.ct]\nrate = '100/s'"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return rows("ct_logs WHERE history_size > 0") == 1; }));
  added.add({.number = 3, .names = {"vzorbank-secure.test"}}, true);
  ASSERT_TRUE(eventually([&] { return !list_alerted_subjects().empty(); }));
  EXPECT_THAT(list_alerted_subjects(), ElementsAre("vzorbank-secure.test"));
  EXPECT_THAT(weir({"coverage"}).out, testing::ContainsRegex("incomplete.*unread +[1-9][0-9]* +6002"));
  EXPECT_EQ(coverage(added, "verified_size"), 0);
  EXPECT_EQ(daemon->stop(), 0);

  const std::uint64_t served_count = added.ledger().entries_served;
  watch("", {}, webhook_target);
  poll();
  EXPECT_LT(added.ledger().entries_served - served_count, 6002);
  EXPECT_THAT(list_alerted_subjects(), ElementsAre("vzorbank-secure.test", "vzorbank-verify.test"));
  EXPECT_EQ(rows("alerts"), 2);
  EXPECT_EQ(rows("findings WHERE score = 10"), 2);
  EXPECT_EQ(coverage(added, "first_index"), 0);
  EXPECT_EQ(weir({"coverage", "--check"}).status, 0);
}

TEST_F(MissedAlerts, AForgedEntryInANewLogsHistoryIsRetracted) {
  watch("patterns = ['^forged']");
  poll();
  sim::Log& added = sim.add_log("added", LogProtocol::tiled);
  added.grow(3000);
  added.behave({.tamper_times = 1, .tamper_index = 700});
  const auto daemon = start();
  ASSERT_TRUE(verifies(added));
  EXPECT_THAT(db.column("SELECT reasons[2] FROM weir.findings"), ElementsAre(testing::StartsWith("it recovered at")));
}

}  // namespace
}  // namespace weir::test
