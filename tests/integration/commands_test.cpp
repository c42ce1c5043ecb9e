#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// These use the private server, as a default config does.
class Commands : public Deployment {
 protected:
  Commands() : Deployment{{}, ServerMode::dedicated} {}
};

TEST(Match, PrintsALineForEachHitWithoutADatabase) {
  const Finished result =
      run({built("weir"), "match", "--watch", "example.com"},
          {.input = "\uFEFFWWW.Example.com \r\n\r\nnotexample.com\r\n7,https://a.example.com/x,2027 # "
                    "b.example.com\r\n\x1b[2J.example.com"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out,
            "www.example.com\tcertificate\t30\twww.example.com is under the watched domain example.com\n"
            "a.example.com\tcertificate\t30\ta.example.com is under the watched domain example.com\n"
            "?.example.com\tcertificate\t30\t?.example.com is under the watched domain example.com\n");
}

TEST(Usage, AWrongCallExitsWithTwoAndPrintsNoData) {
  for (std::vector<std::string> call :
       std::vector<std::vector<std::string>>{{},
                                             {"frobnicate"},
                                             {"findings"},
                                             {"match"},
                                             {"check"},
                                             {"match", "--watch", "a b"},
                                             {"match", "--watch", "a.example", "b.example"},
                                             {"dlq", "purge"},
                                             {"status", "--config", "missing.toml"},
                                             {"findings", "list", "--status", "odd"}}) {
    call.insert(call.begin(), built("weir"));
    const Finished result = run(call);
    EXPECT_EQ(result.status, 2) << result.err;
    EXPECT_EQ(result.out, "");
  }
}

TEST_F(Commands, CheckListsEveryHostWithoutContactingAny) {
  const sim::Log& log = add_log(LogProtocol::tiled, 10);
  const std::string config =
      scratch.write("check.toml", fmt::format(R"(
    database.url = "postgresql://weir:hunter2@127.0.0.1:1/weir"
    sources.ct.log_list = "{}")",
                                              scratch.write("list.json", sim.log_list()).string()));
  const Finished result = run({built("weir"), "check", "--config", config});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr(sim.url().substr(7)), HasSubstr("127.0.0.1:1 "), Not(HasSubstr("hunter2"))));
  EXPECT_EQ(log.ledger().requests, 0);

  const Finished unreachable = run({built("weir"), "status", "--config", config});
  EXPECT_EQ(unreachable.status, 1);
  EXPECT_THAT(unreachable.err, AllOf(HasSubstr("Connection refused"), Not(HasSubstr("hunter2"))));
}

TEST_F(Commands, ReportWhileTheDaemonRunsAndAfterItStops) {
  const sim::Log& log = add_log(LogProtocol::tiled, 1000);
  Process daemon{command({"run", "--json"})};
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(http_get(daemon, "/healthz").status, 200);
  EXPECT_TRUE(eventually([&] { return http_get(daemon, "/readyz").status == 200; }));
  EXPECT_EQ(http_get(daemon, "/other").status, 401);
  EXPECT_THAT(http_get(daemon, "/metrics").body,
              AllOf(HasSubstr("weir_ct_lag_entries{log="), HasSubstr("weir_breaker_state{source=\"ct:")));
  EXPECT_EQ(json::parse(weir({"status", "--json"}).out)["logs"][0]["state"], "up to date");
  EXPECT_EQ(daemon.stop(), 0);
  EXPECT_EQ(std::ranges::count(daemon.out(), '\n'), 5);

  EXPECT_THAT(weir({"status"}).out, HasSubstr("No daemon is running"));
  EXPECT_EQ(json::parse(weir({"findings", "list", "--json"}).out).size(), 5);
  EXPECT_EQ(json::parse(weir({"findings", "list", "--json", "--limit", "2"}).out).size(), 2);
  EXPECT_EQ(weir({"findings", "list", "--json", "--status", "dismissed"}).out, "[]\n");
  db.execute("UPDATE weir.findings SET subject = E'\\x1b[2J'");
  EXPECT_THAT(weir({"findings", "list"}).out, AllOf(HasSubstr("\\u001b[2J"), Not(HasSubstr("\x1b"))));
}

TEST_F(Commands, OnATerminalRunShowsHitsAndALiveLine) {
  add_log(LogProtocol::tiled, 1000);
  const Finished result = run({"script", "--quiet", "--return", "--command",
                               fmt::format("{}", fmt::join(command({"run", "--once"}), " ")), "/dev/null"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("\x1b[1mwww0.example.com"),
                                testing::ContainsRegex("1 log \\| [0-9,]+ entries/s \\| lag")));
}

TEST_F(Commands, RefuseANewerSchema) {
  add_log(LogProtocol::tiled, 10);
  db.execute("INSERT INTO weir.migrations VALUES (9999)");
  for (const Finished& result : {weir({"status"}), weir({"run"})}) {
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("newer than this weir knows"));
  }
}

}  // namespace
}  // namespace weir::test
