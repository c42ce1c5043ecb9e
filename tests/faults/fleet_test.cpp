#include "support/fleet.hpp"

namespace weir::test {
namespace {

TEST_F(Fleet, KillsFreezesAndJoinsLoseNothingAndBreakNoCeiling) {
  EXPECT_GT(run_rounds(2, Leases::cut_short).entries, 0);
}

TEST_F(Fleet, ATroubleThatAllDaemonsSeeIsOneFinding) {
  sim.add_log("down", LogProtocol::tiled).behave({.fail_every = 1});
  serve("domains = ['.example.com']", {{"ct", ""}}, "[[alerts]]\nkind = 'jsonl'\npath = 'out'");
  const std::string config = "silence_after = '1s'\n" + slurp(scratch.path() / "services.toml");
  const Launch launch{.environment = {"WEIR_DATABASE_URL=" + db.url()}};
  const std::array<Scratch, 2> homes;
  const Process first{{built("weir"), "run", "--config", homes[0].write("weir.toml", config)}, launch};
  const Process second{{built("weir"), "run", "--config", homes[1].write("weir.toml", config)}, launch};
  ASSERT_TRUE(
      eventually([&] { return rows("troubles WHERE source LIKE 'ct:%' AND seen_at > since + interval '2s'") == 2; }));
  EXPECT_EQ(rows("findings WHERE kind = 'silence' AND subject LIKE 'ct:%'"), 1);
}

}  // namespace
}  // namespace weir::test
