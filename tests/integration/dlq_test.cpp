#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Twenty entries that Postgres rejects, for ten issuances, and then three that cannot be read.
class DeadLetters : public Deployment {
 protected:
  void SetUp() override {
    for (const char* junk : {"junk \x1b[2J", "more junk", "yet more"}) log.add_der(junk);
    db.execute("ALTER TABLE weir.findings ADD CONSTRAINT broken CHECK (false)");
    ASSERT_EQ(once().status, 0);
    ASSERT_EQ(letters(), 23);
  }

  void mend() { db.execute("ALTER TABLE weir.findings DROP CONSTRAINT broken"); }
  std::int64_t letters() { return db.number("SELECT count(*) FROM weir.dead_letters"); }
  std::string id_at(int index) {
    return std::to_string(db.number(fmt::format("SELECT id FROM weir.dead_letters WHERE entry_index = {}", index)));
  }

  [[nodiscard]] json dlq(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"--json", "dlq"});
    return json::parse(weir(arguments).out);
  }

  sim::Log& log = add_log(LogProtocol::rfc6962, 2000);
};

TEST_F(DeadLetters, TheReportGroupsThemByCauseWithAgeAndAnExample) {
  db.execute("UPDATE weir.dead_letters SET failed_at = now() - interval '3 days' WHERE entry_index = 0");
  db.execute("UPDATE weir.dead_letters SET error = 'unknown entry type ' || entry_index WHERE stage = 'decode'");
  const json groups = dlq({"report"});
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0]["count"], 20);
  EXPECT_EQ(groups[1]["cause"], "unknown entry type N");
  EXPECT_EQ(dlq({"show", groups[1]["example"].dump()})["stage"], "decode");
  EXPECT_THAT(weir({"dlq", "report"}).out, testing::ContainsRegex("20  ct:.* enrich +3d .*check constraint"));
}

TEST_F(DeadLetters, ShowGivesTheOriginalPayloadAsHarmlessText) {
  EXPECT_THAT(model::from_base64(dlq({"show", id_at(2000)})["payload"].get<std::string>()), HasSubstr("junk \x1b[2J"));
  EXPECT_THAT(weir({"dlq", "show", id_at(2000)}).out,
              testing::AllOf(HasSubstr("1b 5b 32 4a"), testing::Not(HasSubstr("\x1b"))));
  EXPECT_EQ(weir({"dlq", "show", "99999"}).status, 1);
}

TEST_F(DeadLetters, ReplayRemovesOnlyWhatSucceedsAndDoublesNothing) {
  EXPECT_EQ(weir({"dlq", "replay"}).status, 1);
  EXPECT_EQ(letters(), 23);
  EXPECT_EQ(db.number("SELECT attempts FROM weir.dead_letters WHERE stage = 'decode'"), 2);

  mend();
  EXPECT_EQ(dlq({"replay", id_at(0)})["stored"], 1);
  const auto replay = command({"dlq", "replay", "--stage", "enrich", "--json"});
  std::array both{Process{replay}, Process{replay}};
  int replayed = 0;
  for (Process& process : both) {
    EXPECT_EQ(process.wait(), 0);
    replayed += json::parse(process.out())["replayed"].get<int>();
  }
  EXPECT_EQ(replayed, 19);
  EXPECT_EQ(letters(), 3);
  expect_issuances(log.watched());
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.sightings WHERE verified"), 20);
}

TEST_F(DeadLetters, ReplayUnderAnotherConfigLosesNoHit) {
  mend();
  configure({.domains = "['other.invalid']"});
  EXPECT_EQ(dlq({"replay"}),
            json::parse(R"({"replayed": 23, "stored": 10, "duplicate": 10, "filtered": 0, "queued": 0, "dead": 3})"));
  expect_issuances(log.watched());
}

TEST_F(DeadLetters, ReplayingADoubtedLetterCastsNoDoubtOnWhatWasFoundAgain) {
  mend();
  db.execute("CREATE TABLE copies AS SELECT * FROM weir.dead_letters WHERE stage = 'enrich'");
  EXPECT_EQ(dlq({"replay", "--source", "log0", "--stage", "enrich"})["replayed"], 20);
  db.execute("UPDATE copies SET doubted = true; INSERT INTO weir.dead_letters OVERRIDING SYSTEM VALUE TABLE copies");
  EXPECT_EQ(dlq({"replay", "--stage", "enrich"})["duplicate"], 20);
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched());
}

TEST_F(DeadLetters, PurgeTakesOnlyWhatItIsToldTo) {
  EXPECT_EQ(weir({"dlq", "purge"}).status, 2);
  EXPECT_EQ(weir({"dlq", "purge", "--source", "nonesuch"}).status, 2);
  EXPECT_EQ(weir({"dlq", "purge", id_at(0), "99999"}).status, 1);
  EXPECT_EQ(dlq({"purge", "--older-than", "1h"})["purged"], 0);
  EXPECT_EQ(dlq({"purge", id_at(0), id_at(1)})["purged"], 2);
  EXPECT_EQ(dlq({"purge", "--source", "ct", "--stage", "decode"})["purged"], 3);
  EXPECT_EQ(dlq({"purge", "--all"})["purged"], 18);
}

TEST_F(DeadLetters, NoSecretIsStoredOrShown) {
  log.add_der("junk again");
  configure({.state_dir = "other", .top = fmt::format("database.url = \"{} password=hunter2\"", db.url())});
  const Launch with_proxy{.environment = {"HTTPS_PROXY=http://user:hunter2@127.0.0.1:1"}};
  for (const std::vector<std::string>& call :
       {std::vector<std::string>{"run", "--once"}, {"dlq", "replay"}, {"dlq", "list"}, {"status"}, {"check"}}) {
    const Finished result = run(command(call), with_proxy);
    EXPECT_THAT(result.out + result.err, testing::Not(HasSubstr("hunter2")));
  }
  EXPECT_EQ(letters(), 24);
  EXPECT_EQ(db.number("SELECT position('hunter2' IN schema_to_xml('weir', true, false, '')::text)"), 0);
}

}  // namespace
}  // namespace weir::test
