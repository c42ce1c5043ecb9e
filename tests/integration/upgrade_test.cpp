#include <fstream>

#include <nlohmann/json.hpp>

#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;

const std::filesystem::path release_directory = "tests/data/schema-6";

/// Restores the backup that the release with schema 6 made of its demo.
class Upgrade : public WatchDeployment {
 protected:
  Upgrade() : WatchDeployment{ServerMode::dedicated} {
    serve("domains = ['.example.com']\nbrands = ['examplebank']", {{"ct", ""}},
          "[[alerts]]\nkind = 'webhook'\nurl = '" + sim.url() + "/hooks'");
    const Finished restored = run(command({"restore"}), {.input = slurp(release_directory / "weir.dump")});
    EXPECT_EQ(restored.status, 0) << restored.err;
  }
};

TEST_F(Upgrade, KeepsEveryRowAndFindingAndSendsNoAlertAgain) {
  std::ifstream counts{release_directory / "row_counts.tsv"};
  std::map<std::string, std::int64_t> expected_counts;
  for (std::string relation; counts >> relation;) counts >> expected_counts[relation];
  ASSERT_EQ(expected_counts.size(), 10);
  for (const auto& [relation, count] : expected_counts) EXPECT_EQ(rows(relation), count) << relation;
  const json expected_findings = json::parse(slurp(release_directory / "findings.json"));
  EXPECT_EQ(json_of({"findings", "list"}), expected_findings);
  EXPECT_EQ(rows("breaker_orders WHERE disabled"), 1);

  poll();
  // The simulated log has one of the stored certificates.
  for (const json& change : json::diff(expected_findings, json_of({"findings", "list"})))
    EXPECT_THAT(change.at("path").get<std::string>(), testing::MatchesRegex(".*/(last_seen|log)"));
  EXPECT_EQ(rows("alerts"), expected_counts["alerts"]);
  EXPECT_EQ(services.hooks.count(), 0);
}

TEST_F(Upgrade, KeepsTheBaselineAndTheEvidenceButNotAnIssuerThatAlerted) {
  poll();
  ASSERT_EQ(weir({"findings", "dismiss", "examp1ebank-login.test"}).status, 0);
  issue({.names = {"examp1ebank-login.test"}});
  issue({.names = {"mail.example.com"}});
  poll();
  EXPECT_EQ(services.hooks.count(), 0);
  issue({.names = {"sso.example.com"}, .authority = "Stranger CA"});
  poll();
  EXPECT_EQ(services.hooks.count("Stranger CA has not been seen to issue"), 1);
}

}  // namespace
}  // namespace weir::test
