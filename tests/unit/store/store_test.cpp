#include <atomic>
#include <csignal>
#include <numeric>
#include <thread>

#include <gmock/gmock.h>

#include "support/event_loop.hpp"
#include "support/postgres.hpp"
#include "support/scratch.hpp"
#include "weir/runtime/rejected.hpp"
#include "weir/store/ct_entries.hpp"
#include "weir/store/ct_ledger.hpp"
#include "weir/store/database.hpp"
#include "weir/store/migrations.hpp"

namespace weir::store {
namespace {

HitSettings make_hit_settings() {
  return {.enrich = [](const model::Lead& /*lead*/) { return std::vector<model::Job>{}; }};
}

using namespace std::chrono_literals;
using enum runtime::Outcome;
using testing::ElementsAre;
using Records = std::vector<runtime::Record<model::LogEntry>>;

class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    db.transact([](Transaction& transaction) {
      register_logs(transaction, std::vector<model::LogInfo>{{.id = "id", .name = "log"}}, true);
    });
  }

  Admission apply(const std::string& installation, const std::string& domain = ".example.com") {
    Admission admission;
    db.transact([&](Transaction& transaction) {
      admission = join(transaction, {installation, "host-" + installation, {domain}});
    });
    return admission;
  }

  std::vector<model::Assignment> acquire(const std::string& installation) {
    member = apply(installation).membership.value();
    std::vector<model::Assignment> assignments;
    db.transact([&](Transaction& transaction) { assignments = exchange_leases(transaction, member, {}, {"id"}); });
    return assignments;
  }

  static Records hits(model::Lease lease, const std::vector<std::uint64_t>& issuances, std::uint64_t index = 0) {
    Records records;
    for (const std::uint64_t issuance : issuances) {
      records.push_back(
          {.item = {
               .lease = lease,
               .index = index++,
               .certificate = {.tbs_sha256 = model::sha256({std::to_string(issuance)}), .names = {R"(a"b\c,{d}.NULL)"}},
               .match = model::Match{
                   .name = "a.example.com", .reason = "'; DROP TABLE x; --", .own_names = {"a.example.com"}}}});
    }
    return records;
  }

  std::vector<runtime::Outcome> write(const Records& records) {
    std::vector<runtime::Outcome> outcomes;
    db.transact([&](Transaction& transaction) {
      outcomes = write_entries(transaction, member.watchlist, records, make_hit_settings()).outcomes;
    });
    return outcomes;
  }

  bool commit(const model::LogUpdate& update) {
    std::set<model::Lease> held;
    db.transact([&](Transaction& transaction) { held = apply_updates(transaction, std::vector{update}).held_leases; });
    return !held.empty();
  }

  test::Scratch scratch;
  test::Postgres db{scratch.path()};
  Membership member;
};

TEST_F(StoreTest, WritingAgainAddsNothingAndTextStaysText) {
  const Records records = hits(acquire("a").at(0).lease, {1, 1, 2});
  EXPECT_THAT(write(records), ElementsAre(stored, duplicate, stored));
  EXPECT_THAT(write(records), testing::Each(duplicate));
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.findings"), 2);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.sightings"), 3);
  EXPECT_THAT(db.column("SELECT unnest(names) FROM weir.certificates"), ElementsAre(R"(a"b\c,{d}.NULL)"));
  EXPECT_THAT(db.column("SELECT reasons[1] FROM weir.findings"), ElementsAre("'; DROP TABLE x; --"));
}

TEST_F(StoreTest, APositionComesBackAsItWasCommitted) {
  const model::Hash hash = model::sha256({"x"});
  const model::LogUpdate update{.lease = acquire("a").at(0).lease,
                                .position = model::LogPosition{.first_index = 1,
                                                               .read = {6'760'000'000, {hash, {}}},
                                                               .verified = {4, {hash}},
                                                               .adrift = true,
                                                               .heads = {{7'000'000'000, 9, hash}},
                                                               .failed_readings = 2,
                                                               .first_head = model::TreeHead{1, 2, hash}},
                                .unverified = {{.start = {2, {hash}}, .head = {4, 8, hash}}}};
  ASSERT_TRUE(commit(update));
  const model::Assignment again = acquire("a").at(0);
  EXPECT_EQ(again.position, update.position);
  EXPECT_EQ(again.unverified, update.unverified);
}

TEST_F(StoreTest, ALeaseIsExclusiveUntilItRunsOutAndThenFencesItsOldOwner) {
  const model::Lease old = acquire("a").at(0).lease;
  const Membership old_member = member;
  EXPECT_THAT(acquire("b"), testing::IsEmpty());
  db.execute("UPDATE weir.daemons SET expires_at = now() WHERE installation = 'a'");
  db.transact([&](Transaction& transaction) { EXPECT_FALSE(renew(transaction, old_member)); });
  ASSERT_EQ(acquire("b").size(), 1);

  EXPECT_FALSE(commit({.lease = old, .position = model::LogPosition{.read = {.size = 9}}}));
  EXPECT_THAT(write(hits(old, {1})), ElementsAre(handed_back));
  EXPECT_EQ(db.number("SELECT next_index + (SELECT count(*) FROM weir.certificates) FROM weir.coverage"), 0);
}

TEST_F(StoreTest, AnotherWatchlistIsAdmittedOnlyWhenNoDaemonRunsTheFirst) {
  acquire("a");
  EXPECT_EQ(apply("b", ".other.example").conflicting_host, "host-a");
  EXPECT_TRUE(apply("a", ".other.example").membership);
}

TEST_F(StoreTest, OverlappingWritersNeverDeadlock) {
  const model::Lease lease = acquire("a").at(0).lease;
  std::atomic<int> failures = 0;
  const auto writer = [&](std::uint64_t number) {
    Connection connection{db.endpoint()};
    for (std::uint64_t batch = 0; batch < 200; ++batch) {
      std::vector<std::uint64_t> issuances(20);
      std::ranges::iota(issuances, batch * 10);
      if (number % 2 == 1) std::ranges::reverse(issuances);
      try {
        connection.transact([&](Transaction& transaction) {
          std::ignore = write_entries(transaction, member.watchlist,
                                      hits(lease, issuances, ((number * 200) + batch) * 20), make_hit_settings());
        });
      } catch (const Unavailable&) {
        ++failures;
      }
    }
  };
  std::ignore =
      std::array{std::jthread{writer, 0}, std::jthread{writer, 1}, std::jthread{writer, 2}, std::jthread{writer, 3}};
  EXPECT_EQ(failures, 0);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.findings"), 2010);
}

TEST_F(StoreTest, OnlyAFaultOfTheDataIsARejection) {
  const auto raise = [this](const std::string& code) {
    db.execute("DO $$ BEGIN RAISE SQLSTATE '" + code + "'; END $$");
  };
  for (const char* code : {"21000", "22021", "23505", "54000"}) EXPECT_THROW(raise(code), runtime::Rejected) << code;
  for (const char* code : {"40P01", "40001", "53100", "57014", "42501", "08006"})
    EXPECT_THROW(raise(code), Unavailable) << code;
  EXPECT_THROW(db.execute("SELECT pg_terminate_backend(pg_backend_pid())"), Unavailable);
  EXPECT_EQ(db.number("SELECT 1"), 1);
}

TEST(DatabaseTest, AFrozenServerFailsByTheDeadline) {
  const test::Scratch scratch;
  const test::Postgres db{scratch.path(), test::ServerMode::dedicated};
  test::EventLoop loop;
  Database database{db.endpoint(), 1};
  const auto ping = [](Transaction& transaction) { transaction.query("SELECT 1"); };
  loop.finish(database.transact(ping));
  db.signal(SIGSTOP);
  EXPECT_THROW(loop.finish(database.transact(ping, 200ms)), Unavailable);
  db.signal(SIGCONT);
  EXPECT_NO_THROW(loop.finish(database.transact(ping)));
}

TEST_F(StoreTest, ConcurrentMigrationsApplyOnce) {
  const std::int64_t versions = db.number("SELECT count(*) FROM weir.migrations");
  db.execute("DROP SCHEMA weir CASCADE");
  const auto migrator = [this] { EXPECT_NO_THROW(Connection{db.endpoint()}.transact(migrate)); };
  std::ignore = std::array{std::jthread{migrator}, std::jthread{migrator}, std::jthread{migrator}};
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.migrations"), versions);
}

}  // namespace
}  // namespace weir::store
