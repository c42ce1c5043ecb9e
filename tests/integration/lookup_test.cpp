#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/service_deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

using Lookup = ServiceDeployment;

TEST_F(Lookup, TwoFailuresAtItunesMeanAMinuteOfLocalAnswers) {
  scratch.write("albums.txt", "\uFEFFDeep WATER\r\n\r\nDry Land\r\n");
  serve("", {{"itunes", "fallback_file = 'albums.txt'"}});
  services.itunes.put_album("High Water", "The Examples");
  EXPECT_EQ(weir({"lookup", "itunes", "high"}).out, "High Water\n");
  services.itunes.behave({.fail_every = 1});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(weir({"lookup", "itunes", "water"}).out, "Deep WATER\nHigh Water\n");
  EXPECT_EQ(services.itunes.count(), 3);
  EXPECT_THAT(weir({"lookup", "itunes", "water"}).err, testing::ContainsRegex("open for another [56].s"));
  EXPECT_EQ(rows("answers"), 1);

  services.itunes.behave({});
  EXPECT_EQ(weir({"breaker", "reset", "itunes"}).status, 0);
  EXPECT_EQ(json::parse(weir({"lookup", "itunes", "water", "--json"}).out)["origin"], "live");
}

TEST_F(Lookup, AStoredAnswerHasItsOriginAndAgeAndIsNoFreshObservation) {
  serve("", {{"ares", ""}});
  services.ares.set_invent(true);
  EXPECT_THAT(weir({"lookup", "ares", "990", "00", "024"}).out, HasSubstr("Firma 99000024"));
  db.execute(
      "UPDATE weir.answers SET fetched_at = now() - interval '1h'; UPDATE weir.entities SET last_seen = '2020-01-01'");
  services.ares.behave({.fail_every = 1});
  const json result = json::parse(weir({"lookup", "ares", "99000024", "--json"}).out);
  EXPECT_EQ(result["origin"], "stored");
  EXPECT_GE(result["age_seconds"], 3600);
  EXPECT_EQ(result["answer"]["name"], "Firma 99000024 s.r.o.");
  EXPECT_EQ(rows("entities WHERE last_seen > '2021-01-01'"), 0);
  EXPECT_EQ(weir({"lookup", "ares", "99000032"}).status, 1);
}

TEST_F(Lookup, TheStandInAnswersForARefusedKey) {
  serve("hosts = ['192.0.2.10']", {{"shodan", "api_key = 'wrong'"}, {"internetdb", ""}});
  services.shodan.put("192.0.2.10", {{.number = 22}});
  EXPECT_EQ(once().status, 1);
  EXPECT_EQ(services.internetdb.count(), 1);
  EXPECT_EQ(json::parse(weir({"lookup", "shodan", "192.0.2.10", "--json"}).out)["origin"], "internetdb");
}

TEST_F(Lookup, VirusTotalsTimesAreDates) {
  serve("", {{"virustotal", ""}});
  services.virustotal.put("example.com", 0);
  const json answer = json::parse(weir({"lookup", "virustotal", "example.com", "--json"}).out)["answer"];
  EXPECT_EQ(answer["creation_date"], "2010-01-01T00:00:00Z");
  EXPECT_TRUE(answer["last_analysis_date"].is_string());
}

TEST_F(Lookup, WrongCallsAndConfigsAreNamed) {
  serve("hosts = ['192.0.2.1']", {{"virustotal", ""}});
  for (const auto& [call, message] : std::map<std::vector<std::string>, std::string>{
           {{"check"}, "add a [sources.shodan] table"},
           {{"lookup", "ares", "1"}, "add a [sources.ares] table"},
           {{"lookup", "nonesuch", "1"}, "no service is named"},
           {{"lookup", "virustotal", "two words"}, "cannot be asked that"},
           {{"lookup", "virustotal", "--kind", "x", "example.com"}, "kind: for virustotal"}}) {
    const Finished result = weir(call);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  EXPECT_EQ(services.virustotal.count(), 0);
}

}  // namespace
}  // namespace weir::test
