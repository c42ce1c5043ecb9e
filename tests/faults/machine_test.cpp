#include <algorithm>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "support/deployment.hpp"
#include "support/scale.hpp"

namespace weir::test {
namespace {

using testing::HasSubstr;

/// The machine under the daemon fails.
class Machine : public Deployment {
 protected:
  Machine() : Deployment{{.population = {.watched_every = 10}}, ServerMode::dedicated} {}

  [[nodiscard]] std::unique_ptr<Process> start_with(const std::string& shim) const {
    return std::make_unique<Process>(
        command({"run"}), Launch{.environment = {"LD_PRELOAD=" + built("lib" + shim + ".so"),
                                                 "WEIR_CLOCK_SHIFT=" + (scratch.path() / "shift").string()}});
  }

  void shift_clock(std::chrono::seconds shift) const {
    const timespec date{.tv_sec = 1'577'836'800 + shift.count()};
    const std::array dates{date, date};
    ASSERT_EQ(utimensat(AT_FDCWD, scratch.write("shift", "").c_str(), dates.data(), 0), 0);
  }

  void read_more() {
    log.grow(500);
    ASSERT_TRUE(verifies(log));
  }

  sim::Log& log = add_log(LogProtocol::rfc6962, 300);
};

TEST_F(Machine, AFullDiskDefersEverythingAndLosesNothing) {
  const std::filesystem::path disk = scratch.path() / "disk";
  std::filesystem::create_directory(disk);
  if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=100m,mode=700") != 0) {
    GTEST_SKIP() << "a small disk needs the right to mount one";
  }
  const std::unique_ptr<const char, void (*)(const char*)> mounted{disk.c_str(),
                                                                   [](const char* path) { umount2(path, MNT_DETACH); }};
  configure({.state_dir = "disk", .ct = "[[alerts]]\nkind = 'jsonl'\npath = 'disk/alerts'\nmin_score = 0"});
  Postgres small{disk, ServerMode::dedicated};
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] {
    return small.number("SELECT count(delivered_at) FROM weir.alerts") == std::ssize(log.watched()) &&
           std::filesystem::exists(disk / "alerts");
  }));

  std::ofstream{disk / "ballast"} << std::string(std::filesystem::space(disk).available, 'x');
  log.grow(5000);
  ASSERT_TRUE(daemon->eventually_logs("No space left on device"));
  std::filesystem::remove(disk / "ballast");

  ASSERT_TRUE(eventually(
      [&] { return weir({"coverage"}).out.contains("5300") && weir({"coverage"}).out.starts_with("Every entry"); }));
  ASSERT_TRUE(
      eventually([&] { return std::ranges::count(slurp(disk / "alerts"), '\n') >= std::ssize(log.watched()); }));
  EXPECT_EQ(daemon->stop(), 0);
  std::set<std::string> alerted;
  std::ifstream alerts{disk / "alerts"};
  for (std::string line; std::getline(alerts, line);)
    alerted.insert(nlohmann::json::parse(line).at("finding").at("key").get<std::string>());
  EXPECT_EQ(alerted, log.watched());
  EXPECT_EQ(weir({"dlq", "list", "--json"}).out, "[]\n");
}

TEST_F(Machine, ADateThatJumpsEitherWayChangesNothing) {
  const auto daemon = start_with("shifted_clock");
  for (const int days : {0, 400, -800, 1, 0}) {
    shift_clock(std::chrono::days{days});
    read_more();
    // The log's head is dated by the database, or a slow clock here would look like silence there.
    EXPECT_EQ(
        db.number("SELECT count(*) FROM weir.coverage WHERE last_head_at BETWEEN now() - interval '1 min' AND now()"),
        1);
  }
  shift_clock(std::chrono::days{-3650});
  log.behave({.fail_every = 1});
  ASSERT_TRUE(daemon->eventually_logs("breaker open"));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_THAT(daemon->err(), testing::Not(HasSubstr("the leases ran out")));
  EXPECT_THAT(daemon->err(),
              HasSubstr(fmt::format("\n{}-", db.number("SELECT extract(year FROM now() - interval '3650 days')"))));
  expect_issuances(log.watched());
}

TEST_F(Machine, ADeadDaemonsLeaseEndsThoughTheServersClockIsSetBack) {
  const auto dead = start();
  ASSERT_TRUE(verifies(log));
  dead->stop(SIGKILL);
  db.execute("UPDATE weir.daemons SET expires_at = expires_at + interval '1 day'");
  configure({.state_dir = "other", .top = fmt::format("database.url = \"{}\"", db.url())});
  const auto heir = start();
  EXPECT_TRUE(eventually(
      [&] { return db.number("SELECT count(*) FROM weir.daemons WHERE expires_at > now() + interval '1 min'") == 0; }));
}

TEST_F(Machine, RunningOutOfDescriptorsIsAnOutage) {
  if (sanitized) GTEST_SKIP() << "the sanitizers need descriptors";
  configure({.ct = "breaker = { cooldown = '200ms', max_cooldown = '1s' }"});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  rlimit usual{};
  ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_NOFILE, nullptr, &usual), 0);
  const rlimit none{.rlim_cur = 3, .rlim_max = usual.rlim_max};
  ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_NOFILE, &none, nullptr), 0);
  log.behave({.cut_every = 1});
  db.execute(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'weir' AND pid <> "
      "pg_backend_pid()");
  ASSERT_TRUE(daemon->eventually_logs("database: "));
  ASSERT_TRUE(daemon->eventually_logs("Too many open files"));

  log.behave({});
  ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_NOFILE, &usual, nullptr), 0);
  read_more();
  EXPECT_EQ(http_get(*daemon, "/healthz").status, 200);
  EXPECT_EQ(daemon->stop(), 0);
  expect_issuances(log.watched());
}

TEST_F(Machine, AHangingResolverHoldsUpNeitherOtherSourcesNorTheExit) {
  configure({.ct = "[[alerts]]\nkind = 'webhook'\nurl = 'http://localhost:1/'\nmin_score = 0\ntimeout = '200ms'"});
  const auto daemon = start_with("hanging_resolver");
  ASSERT_TRUE(daemon->eventually_logs("timed out looking up localhost"));
  read_more();
  EXPECT_EQ(daemon->stop(), 0);
  expect_issuances(log.watched());
}

TEST_F(Machine, SigtermEndsADaemonThatIsStuckLookingUpItsDatabase) {
  configure({.state_dir = "other", .top = "database.url = 'postgresql://localhost:1/weir'\ndrain_timeout = '1s'"});
  const auto daemon = start_with("hanging_resolver");
  ASSERT_TRUE(daemon->eventually_logs("metrics are at"));
  EXPECT_EQ(http_get(*daemon, "/readyz").status, 503);
  EXPECT_EQ(daemon->stop(), 1);
  EXPECT_THAT(daemon->err(), HasSubstr("a thread is stuck"));
}

}  // namespace
}  // namespace weir::test
