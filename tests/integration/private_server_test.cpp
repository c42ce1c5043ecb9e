#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/simulator.hpp"
#include "support/process.hpp"

namespace weir::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// weir alone with its server: the test holds no use of it. The state is under a directory of mode 0700, at a path
/// that is too long for a socket.
class PrivateServerTest : public testing::Test {
 protected:
  PrivateServerTest() { log.grow(300); }

  [[nodiscard]] std::vector<std::string> weir(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {built("weir"), "--config", config});
    return arguments;
  }

  [[nodiscard]] bool server_runs() const { return fs::exists(home / "data/postmaster.pid"); }
  [[nodiscard]] int server_pid() const { return std::stoi(slurp(home / "data/postmaster.pid")); }
  [[nodiscard]] std::string sql(const std::string& query) const { return run(weir({"psql", "--", "-Atc", query})).out; }

  void TearDown() override {
    EXPECT_EQ(run(weir({"status"})).status, 0);
    EXPECT_FALSE(server_runs());
  }

  Scratch scratch;
  sim::Simulator sim;
  sim::Log& log = sim.add_log("log", model::LogProtocol::tiled);
  fs::path state = scratch.path() / std::string(150, 'x') / "it's a \\ state";
  fs::path home = state / "postgres/server";
  std::string config = scratch.write("weir.toml", fmt::format(R"(
    state_dir = '''{}'''
    http.listen = "127.0.0.1:0"
    watch.domains = [".example.com"]
    sources.ct = {{ log_list = "{}/log_list.json", start = "beginning", poll_interval = "200ms" }}
    pipelines.ct.batchers.enrich.batch_timeout = "1h")",
                                                              state.string(), sim.url()));
};

TEST_F(PrivateServerTest, SeveralFirstStartsAtOnceShareOneServer) {
  std::array processes{Process{weir({"status"})}, Process{weir({"run", "--once"})}, Process{weir({"dlq", "list"})}};
  for (Process& process : processes) EXPECT_EQ(process.wait(), 0);
  EXPECT_FALSE(server_runs());
  EXPECT_THAT(run(weir({"findings", "list"})).out, HasSubstr("www0.example.com"));
}

TEST_F(PrivateServerTest, ListensOnlyOnASocketThatNoOtherUserCanReach) {
  EXPECT_EQ(sql("SHOW listen_addresses"), "\n");
  for (const fs::path& directory : {state, state / "postgres", home}) {
    EXPECT_EQ(fs::status(directory).permissions(), fs::perms::owner_all) << directory;
  }
  struct stat owner{};
  ASSERT_EQ(stat(home.c_str(), &owner), 0);
  EXPECT_NE(owner.st_uid, 0);
}

TEST_F(PrivateServerTest, OutlivesTheDrainOnCtrlC) {
  Process daemon{weir({"run"})};
  ASSERT_TRUE(eventually([&] { return log.ledger().entries_served >= 300; }));
  EXPECT_EQ(sql("SELECT count(*) FROM weir.findings"), "0\n");
  EXPECT_TRUE(server_runs());
  EXPECT_EQ(daemon.stop(SIGINT), 0);
  EXPECT_FALSE(server_runs());
  EXPECT_EQ(sql("SELECT count(*), min(verified_size) FROM weir.findings, weir.coverage"), "2|300\n");
}

TEST_F(PrivateServerTest, IsFoundAgainAfterWeirIsKilledAndRestartedWhenItDies) {
  Process killed{weir({"run"})};
  ASSERT_TRUE(killed.eventually_logs("metrics are at"));
  ASSERT_TRUE(eventually([&] { return sql("SELECT count(*) FROM weir.daemons") == "1\n"; }));
  const int first_server = server_pid();
  killed.stop(SIGKILL);

  Process daemon{weir({"run"})};
  ASSERT_TRUE(daemon.eventually_logs("metrics are at"));
  ASSERT_TRUE(eventually([&] { return sql("SELECT epoch FROM weir.ct_leases WHERE daemon = 2").size() > 1; }));
  EXPECT_EQ(server_pid(), first_server);
  kill(first_server, SIGQUIT);
  EXPECT_TRUE(daemon.eventually_logs("database: available again"));
  EXPECT_EQ(daemon.stop(), 0);
}

TEST_F(PrivateServerTest, ASecondDaemonOnOneStateDirectoryIsRefused) {
  Process daemon{weir({"run"})};
  ASSERT_TRUE(daemon.eventually_logs("metrics are at"));
  const Finished second = run(weir({"run"}));
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another weir is running"));
  EXPECT_EQ(daemon.stop(), 0);
}

}  // namespace
}  // namespace weir::test
