#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using Triage = WatchDeployment;

TEST_F(Triage, OneFindingForEachSubjectWithItsWholeCase) {
  watch("patterns = ['^vpn']", {{"virustotal", "daily_quota = 0"}});
  issue({.names = {"vzorbank.evil.test"}});
  issue({.names = {"a.test", "login.vzorbank.evil.test", "vpn.other.test"}});
  poll();
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbank.evil.test 60 new"));
  EXPECT_THAT(findings("pattern"), ElementsAre("vpn.other.test 70 new"));
  const json shown = json_of({"findings", "show", "Vzorbank.Evil.Test"});
  EXPECT_EQ(shown["reasons"][0], "seen as login.vzorbank.evil.test");
  EXPECT_EQ(shown["certificates"].size(), 4);
  EXPECT_EQ(shown["queued"][0]["source"], "virustotal");
  EXPECT_THAT(weir({"findings", "show", shown["id"].dump()}).out,
              AllOf(HasSubstr("lure word login"), HasSubstr("Still queued"), HasSubstr("/log ")));
  EXPECT_EQ(
      json_of({"findings", "list", "--kind", "pattern,app", "--since", "1h", "--min-score", "70", "--subject", "OTHER"})
          .size(),
      1);
  EXPECT_EQ(json_of({"findings", "list", "--until", "2020-01-01"}).size(), 0);
  EXPECT_EQ(weir({"findings", "list", "--since", "1.2.2027"}).status, 2);
}

TEST_F(Triage, EvidenceRaisesAScoreAndUnknownNeverLowersIt) {
  watch("", {{"rdap", ""}, {"virustotal", "max_pages = 0"}});
  services.rdap.put("vzorbnak.test", sim::format_time(sim::today(), "%F"), "R");
  services.virustotal.put("vzrobank.test", 9);
  services.rdap.remove("vozrbank.test");
  issue({.names = {"vzorbnak.test", "vzrobank.test", "vozrbank.test"}});
  poll();
  EXPECT_THAT(findings("lookalike"),
              ElementsAre("vozrbank.test 55 new", "vzorbnak.test 80 new", "vzrobank.test 80 new"));
  services.rdap.remove("vzorbnak.test");
  EXPECT_EQ(weir({"lookup", "rdap", "vzorbnak.test"}).status, 0);
  issue({.names = {"login.vzorbnak.test"}});
  poll();
  EXPECT_THAT(weir({"findings", "show", "vzorbnak.test"}).out,
              AllOf(testing::ContainsRegex("SCORE +95"), HasSubstr("it was registered on")));
}

TEST_F(Triage, ADismissalHoldsUntilStrongerEvidence) {
  issue({.names = {"vzorbnak.test"}});
  poll();
  EXPECT_EQ(weir({"findings", "dismiss", "vzorbnak.test", "999"}).status, 1);
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbnak.test 55 new"));
  EXPECT_EQ(weir({"findings", "dismiss", "vzorbnak.test", "--reason", "a partner", "--by", "night shift"}).status, 0);
  issue({.names = {"vzorbnak.test", "shop.vzorbnak.test"}});
  poll();
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbnak.test 55 dismissed"));
  issue({.names = {"vzorbank.example.vzorbnak.test"}});
  poll();
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbnak.test 85 new"));
  const json decisions = json_of({"findings", "show", "vzorbnak.test"})["decisions"];
  EXPECT_EQ(decisions[0]["decided_by"], "night shift");
  EXPECT_EQ(decisions[0]["reason"], "a partner");
  EXPECT_EQ(decisions[1]["reason"], "new evidence raised its score from 55 to 85");
}

TEST_F(Triage, ALookalikeFromAForgedEntryIsRetracted) {
  serve("patterns = ['^forged']", {{"ct", ""}});
  log.grow(600);
  log.behave({.tamper_times = 1, .tamper_index = 300});
  EXPECT_THAT(once().err, HasSubstr("retracted forged.example.com"));
  EXPECT_EQ(rows("findings"), 0);
}

TEST_F(Triage, AReplayLooksForTheBrandsThatItFailedUnder) {
  db.execute("ALTER TABLE weir.findings ADD CONSTRAINT broken CHECK (false)");
  issue({.names = {"vzorbank.test"}});
  poll();
  db.execute("ALTER TABLE weir.findings DROP CONSTRAINT broken");
  serve("", {{"ct", ""}});
  EXPECT_EQ(weir({"dlq", "replay"}).status, 0);
  EXPECT_THAT(findings("lookalike"), ElementsAre("vzorbank.test 70 new"));
}

class OwnCertificates : public WatchDeployment {
 protected:
  std::int64_t score_of(const sim::Issuance& issuance) {
    last_number = issue(issuance);
    poll();
    return db.number("SELECT score FROM weir.findings ORDER BY id DESC LIMIT 1");
  }

  std::uint64_t last_number = 0;
};

TEST_F(OwnCertificates, WhatIsNewAlertsOnlyOnceThereIsABaseline) {
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}}), 45);
  const std::uint64_t our_key = last_number;
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}}), 30);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example", "vpn.vzorbank.example"}}), 70);
  EXPECT_THAT(findings("certificate"), testing::Contains("vpn.vzorbank.example 70 new"));
  EXPECT_EQ(score_of({.names = {"shop.vzorbank.example"}, .key_of = our_key}), 30);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}, .authority = "Stranger CA"}), 80);
  EXPECT_EQ(score_of({.names = {"sso.vzorbank.example"}, .authority = "Stranger CA", .key_of = last_number}), 80)
      << "an issuer or key that has alerted is not thereby accepted";
  const std::string rogue = std::to_string(db.number("SELECT min(id) FROM weir.findings WHERE score = 80"));
  EXPECT_EQ(weir({"findings", "dismiss", rogue}).status, 0);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}, .authority = "Stranger CA"}), 30);
  EXPECT_EQ(weir({"findings", "confirm", rogue}).status, 0);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}, .authority = "Stranger CA"}), 80);
}

TEST_F(OwnCertificates, ImportedHistoryIsTheBaseline) {
  services.crtsh.put(
      {.names = {"www.vzorbank.example"}, .issuer = R"(C=ZZ, O="Trust, Inc.", CN=Old)", .serial_hex = "0a"});
  serve("domains = ['.vzorbank.example']", {{"crtsh", ""}});
  poll();
  EXPECT_THAT(findings("certificate"), ElementsAre("www.vzorbank.example 10 new"));
  watch();
  poll();
  issue({.names = {"www.vzorbank.example"}, .authority = "Trust, Inc."});
  issue({.names = {"new.vzorbank.example"}, .authority = "Trust, Inc."});
  poll();
  EXPECT_THAT(findings("certificate"),
              ElementsAre("new.vzorbank.example 70 new", "www.vzorbank.example 10 new", "www.vzorbank.example 30 new"));
}

TEST_F(OwnCertificates, ABreachOfIssuersAlwaysAlerts) {
  watch("issuers = ['simulated trust', 'Lets Encrypt']");
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}, .authority = "Not Simulated Trust"}), 90);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}, .authority = "Let's Encrypt"}), 30);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}, .authority = "Not Simulated Trust", .key_of = last_number}),
            90);
}

TEST_F(OwnCertificates, ABreachFromCrtShAlertsWhileItIsValid) {
  services.crtsh.script("", {.body = R"([
    {"id": 1, "name_value": "www.vzorbank.example", "issuer_name": "O=Simulated Trust", "not_before": "2026-01-01"},
    {"id": 2, "name_value": "vpn.vzorbank.example", "issuer_name": "O=Stranger CA", "not_before": "2026-01-01"},
    {"id": 3, "name_value": "old.vzorbank.example", "issuer_name": "O=Stranger CA", "not_after": "2020-01-01"}])"});
  watch("issuers = ['simulated trust']", {{"crtsh", ""}});
  poll();
  EXPECT_THAT(findings("certificate"),
              ElementsAre("old.vzorbank.example 10 new", "vpn.vzorbank.example 90 new", "www.vzorbank.example 10 new"));
  EXPECT_EQ(rows("findings WHERE reasons[2] = 'its issuer, Stranger CA, is not one of ours'"), 1);
}

TEST_F(OwnCertificates, ThoseOfAnOlderSchemaAreKeptAndCountAsHistory) {
  db.execute("DROP SCHEMA weir CASCADE; CREATE SCHEMA weir;" + slurp("migrations/0001_certificate_transparency.sql") +
             slurp("migrations/0002_breakers.sql") + R"(
    CREATE TABLE weir.migrations (version integer PRIMARY KEY);
    INSERT INTO weir.migrations VALUES (1), (2);
    INSERT INTO weir.certificates
    VALUES (sha256('a'), '{www.vzorbank.example}', 'C=ZZ, O=Simulated Trust, CN=S0', 'a', sha256('k'),
            now() - interval '30 days');
    INSERT INTO weir.watchlists (digest, domains, archive) VALUES ('w', '{.vzorbank.example}', false);
    INSERT INTO weir.findings (kind, key, subject, score, reasons)
    VALUES ('certificate', encode(sha256('a'), 'hex'), 'www.vzorbank.example', 30, '{old}'))");
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(score_of({.names = {"www.vzorbank.example"}}), 30);
  EXPECT_EQ(json_of({"findings", "show", "1"})["issuer"], "C=ZZ, O=Simulated Trust, CN=S0");
}

using Tuning = WatchDeployment;

TEST_F(Tuning, ExplainSaysWhyAndWhyNot) {
  EXPECT_THAT(weir({"match", "--explain", "hxxps://vzorbank-login[.]test/a"}).out,
              AllOf(HasSubstr("lookalike, score 80"), HasSubstr("lure word login (+25)")));
  EXPECT_THAT(weir({"match", "--brand", "apple", "--explain", "apple-pie.test"}).out,
              AllOf(HasSubstr("no match"), HasSubstr("near the brand apple, but")));
  EXPECT_THAT(json_of({"match", "--explain", "www.vzorbank.example"})["notes"].dump(), HasSubstr("the domain is ours"));
}

TEST_F(Tuning, ABacktestShowsWhatAnotherConfigGainsAndLoses) {
  watch("", {{"ct", "archive = true"}});
  const std::vector<std::string> names{"vzorbank-a.test", "vzorbank-nitro.test", "vzorpay.test", "plain.test"};
  issue({.names = names});
  poll();
  const std::string other = scratch.write("other.toml",
                                          "[watch]\nlures = ['nitro']\n[[watch.brands]]\nname = 'Vzor Bank'\naliases = "
                                          "['vzorpay']\nexceptions = ['vzorbank-a.test']");
  for (const std::string& input :
       {std::string{"--archive"},
        scratch.write("names.csv", fmt::format("Name\r\n{}", fmt::join(names, ";1\r\n"))).string()}) {
    const json result = json_of({"backtest", input, "--against", other});
    EXPECT_EQ(result["gained"][0]["name"], "vzorpay.test");
    EXPECT_EQ(result["lost"][0]["name"], "vzorbank-a.test");
    EXPECT_EQ(result["rescored"][0]["was"], 55);
    EXPECT_EQ(result["other"], json({{"findings", 2}, {"alerts", 2}}));
  }
  EXPECT_EQ(weir({"backtest"}).status, 2);
}

}  // namespace
}  // namespace weir::test
