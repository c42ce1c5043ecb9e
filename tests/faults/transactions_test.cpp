#include <algorithm>

#include <fmt/format.h>

#include "support/deployment.hpp"
#include "support/postgres_proxy.hpp"
#include "support/scale.hpp"

namespace weir::test {
namespace {

using Loss = PostgresProxy::Loss;

const char* const rows = "INSERT INTO weir.ct_sightings";
const char* const cursor = "SET started = true";

/// Every entry is a hit, and the daemon reaches its database through a proxy.
class Transactions : public Deployment {
 protected:
  Transactions() : Deployment{{.population = {.watched_every = 1}}} {
    // Scores depend on whether a first pass has ended.
    log.grow(2);
    use("clean", clean.url());
    EXPECT_EQ(once().status, 0);
    use("proxied", proxy.url());
    EXPECT_EQ(once().status, 0);
  }

  void use(const std::string& state_dir, const std::string& url) {
    configure(
        {.state_dir = state_dir,
         .top = fmt::format("database.url = \"{}\"", url),
         .ct = "[pipelines.ct]\nbatchers.enrich = { concurrency = 1, batch_size = 10, batch_timeout = '200ms' }"});
  }

  /// All that does not depend on the time of writing.
  static std::set<std::string> content(Postgres& database) {
    return database.column(R"(
      SELECT (tbs_sha256, names, issuer, serial, not_before, not_after)::text FROM weir.certificates UNION ALL
      SELECT (log_id, entry_index, tbs_sha256, verified)::text FROM weir.sightings UNION ALL
      SELECT (kind, key, subject, score, status, reopenings)::text FROM weir.findings UNION ALL
      SELECT (type, key, attributes)::text FROM weir.entities UNION ALL
      SELECT (from_key, relation, to_key, source)::text FROM weir.edges UNION ALL
      SELECT (first_index, next_index, verified_size)::text FROM weir.coverage UNION ALL
      SELECT 'names ' || count(*) FROM weir.certificate_names UNION ALL
      SELECT 'dead letters ' || count(*) FROM weir.dead_letters)");
  }

  void expect_the_tables_of_a_clean_run() {
    expect_issuances(log.watched());
    use("clean", clean.url());
    ASSERT_EQ(once().status, 0);
    std::vector<std::string> differences;
    std::ranges::set_symmetric_difference(content(db), content(clean), std::back_inserter(differences));
    EXPECT_THAT(differences, testing::IsEmpty());
  }

  void grow_into(PostgresProxy::Trap trap, std::uint64_t entries) {
    proxy.set(std::move(trap));
    log.grow(entries);
    ASSERT_TRUE(eventually([&] { return proxy.trap_is_spent(); }));
  }

  sim::Log& log = sim.add_log("log", LogProtocol::tiled);
  Postgres clean{scratch.path() / "clean"};
  PostgresProxy proxy{db.url()};
};

TEST_F(Transactions, AFaultAtAnyStepTwiceRunningLeavesTheTablesOfACleanRun) {
  const auto daemon = start();
  const std::vector<std::pair<std::string, std::string>> steps{
      {"", "BEGIN"}, {"", rows}, {rows, "COMMIT"}, {"", cursor}, {cursor, "COMMIT"}};
  std::uint64_t turn = 0;
  for (const auto& [within, at] : steps) {
    for (const Loss loss : {Loss::request, Loss::reply}) {
      for (int size = 0; size < scaled(1, 3); ++size) {
        grow_into({.within = within, .at = at, .loss = loss, .times = 2}, 9 + (turn++ % 3));
        ASSERT_TRUE(verifies(log)) << within << ' ' << at;
      }
    }
  }
  EXPECT_EQ(daemon->stop(), 0);
  expect_the_tables_of_a_clean_run();
}

TEST_F(Transactions, NothingIsAppliedTwiceWhenTheReplyToACommitIsLost) {
  const auto daemon = start();
  for (int round = 0; round < scaled(8, 50); ++round) {
    grow_into({.within = round % 2 == 0 ? rows : cursor, .at = "COMMIT", .loss = Loss::reply}, 25);
  }
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(daemon->stop(), 0);
  expect_the_tables_of_a_clean_run();
}

TEST_F(Transactions, ADeadlockOrAFullDiskIsRetriedAndMakesNoDeadLetter) {
  db.execute(R"(
    CREATE SEQUENCE attempts;
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE code text := (ARRAY['40P01', '40P01', '53100', '40001'])[nextval('attempts')];
    BEGIN
      IF code IS NOT NULL THEN RAISE USING ERRCODE = code; END IF;
      RETURN NULL;
    END $$;
    CREATE TRIGGER refuse AFTER INSERT ON weir.edges EXECUTE FUNCTION refuse())");
  log.grow(30);
  EXPECT_EQ(once().status, 0);
  EXPECT_GT(db.number("SELECT last_value FROM attempts"), 4);
  expect_the_tables_of_a_clean_run();
}

TEST_F(Transactions, AZombieCommitsNothingEvenIfFrozenInATransactionOrReplacedUnderItsName) {
  const char* const versions = R"(
    SELECT xmin::text || tbs_sha256::text FROM weir.certificates UNION ALL SELECT xmin::text || key FROM weir.findings
    UNION ALL SELECT xmin::text || ' ' || entry_index FROM weir.ct_sightings)";
  for (int round = 0; round < scaled(2, 20); ++round) {
    use("zombie", proxy.url());
    const auto zombie = start();
    log.grow(2);
    ASSERT_TRUE(verifies(log));
    const bool in_transaction = round % 2 == 0;
    grow_into({.within = in_transaction ? "" : rows,
               .at = in_transaction ? rows : "COMMIT",
               .sprung = [&] { zombie->signal(SIGSTOP); }},
              60);

    const std::string heir = fmt::format("heir{}", round);
    std::filesystem::create_directory(scratch.path() / heir);
    if (round % 4 == 1 || round % 4 == 2) {
      std::filesystem::copy(scratch.path() / "zombie/installation", scratch.path() / heir);
      db.execute("UPDATE weir.heartbeats SET seen_at = seen_at - interval '5s'");
    } else if (scaled(true, false)) {
      db.execute("UPDATE weir.daemons SET expires_at = now()");
    }
    use(heir, db.url());
    ASSERT_EQ(once().status, 0);

    const std::set<std::string> written = db.column(versions);
    zombie->signal(SIGCONT);
    ASSERT_TRUE(zombie->eventually_logs("the leases ran out"));
    EXPECT_EQ(zombie->stop(), 0);
    EXPECT_EQ(db.column(versions), written);
    EXPECT_EQ(coverage(log, "verified_size"), log.size());
  }
  expect_the_tables_of_a_clean_run();
}

}  // namespace
}  // namespace weir::test
