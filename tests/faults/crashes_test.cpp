#include <random>
#include <thread>

#include <fmt/format.h>

#include "support/deployment.hpp"
#include "support/scale.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Crashes : public Deployment {
 protected:
  Crashes() : Deployment{{.population = {.watched_every = 10}}, ServerMode::dedicated} {}

  std::int64_t cursors() { return db.number("SELECT coalesce(sum(next_index), 0) FROM weir.coverage"); }

  /// Every hit behind a cursor is stored: there are two in each twenty entries, from the first on.
  void expect_no_cursor_ahead_of_its_rows() {
    EXPECT_EQ(db.number(R"(
      SELECT count(*) FROM weir.coverage c
      WHERE (SELECT count(*) FROM weir.sightings s WHERE s.log_id = c.log_id AND entry_index < next_index)
            <> next_index / 20 * 2 + least(next_index % 20, 2))"),
              0);
  }

  void use_as_external(const std::string& top = "", const std::string& ct = "") {
    configure({.state_dir = "other", .top = fmt::format("database.url = \"{}\"\n{}", db.url(), top), .ct = ct});
  }

  /// Waits until the log has had a few head polls in a row and no request for entries.
  static bool fetching_stops(const sim::Log& log) {
    sim::Ledger last = log.ledger();
    return eventually([&] {
      const sim::Ledger seen = log.ledger();
      if (seen.entries_served != last.entries_served) last = seen;
      return seen.requests >= last.requests + 5;
    });
  }
};

TEST_F(Crashes, KillsOverAHundredThousandEntriesLoseAndDoubleNothing) {
  const sim::Log& classic = add_log(LogProtocol::rfc6962, 50'000, {.delay_ms = 30});
  const sim::Log& tiled = add_log(LogProtocol::tiled, 50'000, {.delay_ms = 30});
  configure({.ct = "[pipelines.ct]\nrate = '1024/200ms'"});
  const auto served = [&] { return classic.ledger().entries_served + tiled.ledger().entries_served; };
  std::mt19937 random{2027};
  const unsigned kills = scaled(25U, 500U);
  for (unsigned kill = 0; kill < kills; ++kill) {
    // Twenty-five of the lives may be long enough to commit.
    const std::uint64_t moment = served() + 1 + (random() % (kill % (kills / 25) == 0 ? 5000 : 500));
    const auto daemon = start();
    ASSERT_TRUE(eventually([&] { return served() >= moment; }));
    std::this_thread::sleep_for(random() % 60 * 1ms);
    ASSERT_EQ(daemon->stop(SIGKILL), -SIGKILL);
    expect_no_cursor_ahead_of_its_rows();
  }
  RecordProperty("committed_under_kills", std::to_string(cursors()));
  EXPECT_GT(cursors(), 0);
  configure({});
  EXPECT_EQ(once().status, 0);
  RecordProperty("served", std::to_string(served()));
  EXPECT_GT(served(), 100'000);
  EXPECT_EQ(db.number("SELECT sum(verified_size) FROM weir.coverage"), 100'000);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.sightings"), 10'000);
  expect_issuances(sim.watched());
  EXPECT_EQ(db.number(R"(
    SELECT count(*) FROM weir.certificates WHERE names[1] LIKE '%.example.com' AND issuer LIKE '%Simulated Trust%'
      AND (not_before, not_after) = ('2027-01-01Z', '2049-04-01Z'))"),
            sim.watched().size());
}

TEST_F(Crashes, SigtermAtAnyMomentOfTheStartEndsEveryActor) {
  sim::Log& log = add_log(LogProtocol::tiled, 0);
  std::mt19937 random{2027};
  for (int round = 0; round < scaled(10, 500); ++round) {
    log.grow(100);
    const auto daemon = start();
    ASSERT_TRUE(daemon->eventually_logs("state is in"));
    std::this_thread::sleep_for(random() % 1000 * 100us);
    ASSERT_EQ(daemon->stop(), 0);
  }
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched());
}

TEST_F(Crashes, AForgedHitBeyondTheCursorIsRetractedAfterAKill) {
  const sim::Log& log = add_log(LogProtocol::tiled, 2000, {.tamper_times = 1, .tamper_index = 5});
  db.execute("ALTER TABLE weir.ct_logs ADD CONSTRAINT stuck CHECK (next_index = 0)");
  const auto daemon = start();
  ASSERT_TRUE(daemon->eventually_logs("certificate for forged.example.com"));
  daemon->stop(SIGKILL);
  db.execute("ALTER TABLE weir.ct_logs DROP CONSTRAINT stuck");
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched());
}

TEST_F(Crashes, SigtermDrainsAndARestartFinishes) {
  const sim::Log& log = add_log(LogProtocol::tiled, scaled(20'000UL, 125'000UL));
  configure({.ct = "[pipelines.ct]\nrate = '5000/h'\nbatchers.enrich = { batch_size = 9999, batch_timeout = '1h' }"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return log.ledger().entries_served > 4800; }));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_GT(cursors(), 0);
  expect_no_cursor_ahead_of_its_rows();
  configure({});
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched());
}

TEST_F(Crashes, AStalledWriterStopsFetchingWithinTheByteBudget) {
  const sim::Log& log = add_log(LogProtocol::tiled, 60'000);
  configure({.ct = "byte_budget = '8MB'"});
  std::unique_ptr<Process> daemon;
  store::Connection{db.endpoint()}.transact([&](store::Transaction& transaction) {
    transaction.query("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK weir.certificates");
    daemon = start();
    ASSERT_TRUE(eventually([&] { return log.ledger().entries_served > 0; }));
    ASSERT_TRUE(fetching_stops(log));
    EXPECT_LT(log.ledger().entries_served, 15'000);
    EXPECT_LT(metric(*daemon, "weir_ct_held_bytes"), 8e6);
    EXPECT_EQ(cursors(), 0);
  });
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(metric(*daemon, "weir_breaker_transitions_total"), 0);
  expect_issuances(log.watched());
}

TEST_F(Crashes, WithoutADatabaseFetchingStopsEvenIfNothingMatches) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  configure(
      {.state_dir = "other", .top = fmt::format("database.url = \"{}\"", db.url()), .domains = "['never.invalid']"});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  db.crash();
  ASSERT_TRUE(eventually([&] { return http_get(*daemon, "/readyz").status == 503; }));
  log.grow(1000);
  ASSERT_TRUE(fetching_stops(log));
  EXPECT_EQ(log.ledger().entries_served, 300);
  EXPECT_EQ(http_get(*daemon, "/healthz").status, 200);
  EXPECT_TRUE(verifies(log));
}

TEST_F(Crashes, DatabaseCrashesAndLostConnectionsLoseNothing) {
  sim::Log& log = add_log(LogProtocol::rfc6962, 10'000);
  use_as_external("", "[pipelines.ct]\nrate = '4000/s'");
  const auto daemon = start();
  for (int round = 0; round < scaled(4, 20); ++round) {
    log.grow(5000);
    ASSERT_TRUE(eventually([&] { return cursors() > round * 5000L; }));
    if (round % 2 == 0) db.crash();
    db.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'weir' AND pid <> "
        "pg_backend_pid()");
    expect_no_cursor_ahead_of_its_rows();
  }
  ASSERT_TRUE(verifies(log));
  log.grow(20);
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(daemon->stop(), 0);
  expect_issuances(log.watched());
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.dead_letters"), 0);
}

TEST_F(Crashes, SigtermWithAFrozenDatabaseEndsByTheDeadline) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  use_as_external("drain_timeout = '1s'");
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  db.signal(SIGSTOP);
  log.grow(1000);
  const int status = daemon->stop();
  db.signal(SIGCONT);
  EXPECT_EQ(status, 1);
  EXPECT_THAT(daemon->err(), HasSubstr("the drain ran out of time"));
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched());
}

TEST_F(Crashes, AFrozenDaemonLosesItsLeaseAndRejoins) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  const auto frozen = start();
  ASSERT_TRUE(verifies(log));
  frozen->signal(SIGSTOP);
  db.execute("UPDATE weir.daemons SET expires_at = now()");
  use_as_external();
  log.grow(300);
  EXPECT_EQ(once().status, 0);

  frozen->signal(SIGCONT);
  EXPECT_TRUE(frozen->eventually_logs("the leases ran out"));
  log.grow(300);
  ASSERT_TRUE(verifies(log));
  expect_issuances(log.watched());
}

}  // namespace
}  // namespace weir::test
