#include <fstream>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "support/scale.hpp"
#include "support/watch_deployment.hpp"

namespace weir::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const char* const webhook_target = "[[alerts]]\nkind = 'webhook'\nurl = 'HOOKS/webhook'\n";

sim::Issuance make_large_issuance(std::uint64_t number, std::size_t name_count) {
  sim::Issuance issuance{.number = number};
  for (std::size_t i = 0; i < name_count; ++i)
    issuance.names.push_back(fmt::format("n{}-{}.vzorbank.example", number, i));
  return issuance;
}

/// One fault must not stop the rest.
class Isolation : public WatchDeployment {
 protected:
  using WatchDeployment::WatchDeployment;

  /// Runs the PL/pgSQL `statement` in each insertion into `weir.certificates`, whose rows are in `added`.
  void add_insert_trigger(const std::string& statement) {
    db.execute(fmt::format(R"(
      CREATE FUNCTION weir.inject_fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {}; RETURN NULL; END $$;
      CREATE TRIGGER inject_fault AFTER INSERT ON weir.certificates REFERENCING NEW TABLE AS added
      EXECUTE FUNCTION weir.inject_fault())",
                           statement));
  }
};

TEST_F(Isolation, OtherLogsGoOnWhileLargeCertificatesWaitAndEachBatchIsBounded) {
  db.execute("CREATE TABLE weir.barrier (); INSERT INTO weir.barrier DEFAULT VALUES");
  add_insert_trigger(R"(
    ASSERT (SELECT coalesce(sum(cardinality(names)), 0) FROM added) <= 4000;
    WHILE EXISTS (SELECT FROM added, weir.barrier WHERE cardinality(names) >= 1000) LOOP PERFORM pg_sleep(0.1); END LOOP)");
  sim::Log& heavy = sim.add_log("heavy", LogProtocol::tiled);
  const std::uint64_t certificate_count = scaled(12UL, 512UL);
  for (std::uint64_t i = 0; i < certificate_count; ++i) heavy.add(make_large_issuance(i, 1000), true);
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return metric(*daemon, "weir_stage_in_flight", "large") > 0; }));
  issue({.names = {"vzorbank-login.test"}});
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(rows("findings"), 1);

  db.execute("DELETE FROM weir.barrier");
  ASSERT_TRUE(eventually([&] { return std::cmp_equal(coverage(heavy, "verified_size"), certificate_count); },
                         std::chrono::minutes{4}));
  EXPECT_EQ(rows("findings"), certificate_count + 1);
  if (!sanitized) {
    EXPECT_LT(daemon->peak_megabytes(), 200);
  }
}

TEST_F(Isolation, ABatchThatTimesOutIsSplit) {
  add_insert_trigger("IF (SELECT count(*) FROM added) > 2 THEN RAISE query_canceled; END IF");
  for (int i = 0; i < 20; ++i) issue({.names = {fmt::format("host{}.vzorbank.example", i)}});
  poll();
  EXPECT_EQ(rows("findings"), 20);
  EXPECT_EQ(rows("dead_letters"), 0);
}

TEST_F(Isolation, ACertificateOfVeryManyNamesIsMatchedInFullAndDoesNotStallItsLog) {
  sim::Issuance huge{.number = 1};
  for (int i = 0; i < (sanitized ? 20'000 : 780'000); ++i) huge.names.push_back(fmt::format("n{}.test", i));
  huge.names.append_range(std::array{"last.vzorbank.example", "vzorbank-login.test"});
  log.add(huge, false);
  issue({.names = {"vzorbank-verify.test"}});
  poll();
  EXPECT_THAT(db.column("SELECT subject FROM weir.findings"),
              ElementsAre("last.vzorbank.example", "vzorbank-login.test", "vzorbank-verify.test"));
  EXPECT_THAT(db.column("SELECT error FROM weir.dead_letters"), ElementsAre(HasSubstr("only 10000 are stored")));
}

TEST_F(Isolation, TargetsAreToldDirectlyWhenTheDatabaseTakesNoWrites) {
  configure(
      {.top = "silence_after = '4s'", .ct = fmt::format("[[alerts]]\nkind = 'webhook'\nurl = '{}/hooks'", sim.url())});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  db.execute(R"(
    CREATE FUNCTION weir.refuse_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
    CREATE TRIGGER refuse_write BEFORE UPDATE ON weir.clock EXECUTE FUNCTION weir.refuse_write())");
  ASSERT_TRUE(eventually([&] { return services.hooks.count("has taken no write since") == 1; }));
  EXPECT_EQ(services.hooks.count("disk_full"), 1);
  db.execute("DROP FUNCTION weir.refuse_write CASCADE");
  EXPECT_TRUE(eventually([&] { return services.hooks.count("it recovered at") == 1; }));
  EXPECT_EQ(services.hooks.count(R"("subject":"database")"), 2);
}

TEST_F(Isolation, AlertsAndMeteredCallsGoOnWhenTheDatabasesClockGoesBack) {
  watch("", {{"virustotal", "rate = '1/s'"}}, webhook_target + std::string{"burst = 1"});
  issue({.names = {"vzorbank-login.test", "vzorbank-verify.test"}});
  poll();
  ASSERT_EQ(services.hooks.count(), 1);
  // Every stored time is an hour ahead of the clock, as it is after such a step.
  db.execute(R"(
    UPDATE weir.meters SET slots = ARRAY(SELECT unnest(slots) + 3600000000), last_turn = last_turn + 3600000000,
      counted_at = counted_at + 3600000000, updated_at = updated_at + 3600000000;
    UPDATE weir.recent_messages SET packed_at = packed_at + interval '59 min';
    UPDATE weir.clock SET observed_at = observed_at + interval '1h')");
  issue({.names = {"vzorbank-secure.test"}});
  const auto daemon = start();
  EXPECT_TRUE(eventually([&] { return services.hooks.count() == 2 && services.virustotal.count() == 3; }));
  EXPECT_EQ(services.virustotal.most_within(std::chrono::seconds{1}), 1);
}

TEST_F(Isolation, ADaemonOnACopyOfTheStateDirectoryRefusesToStartAndSaysWhy) {
  const auto first = start();
  ASSERT_TRUE(verifies(log));
  create_directory(scratch.path() / "copy");
  copy_file(scratch.path() / "state/installation", scratch.path() / "copy/installation");
  configure({.state_dir = "copy", .top = fmt::format("database.url = \"{}\"", db.url())});
  const Finished second = weir({"run"});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("is running with a copy of this state_dir"));
  log.grow(10);
  EXPECT_TRUE(verifies(log));
  EXPECT_THAT(first->err(), testing::Not(HasSubstr("leases ran out")));
}

TEST_F(Isolation, AnotherDaemonTakesTheLogsOfOneThatCannotReachThem) {
  nlohmann::json list = nlohmann::json::parse(sim.log_list());
  list["operators"][0]["tiled_logs"][0]["monitoring_url"] = sim.url() + "/unreachable/";
  scratch.write("list.json", list.dump());
  use_config(scratch.write("blind.toml", fmt::format(R"(
    state_dir = 'blind'
    database.url = "{}"
    http.listen = '127.0.0.1:0'
    watch.domains = '.example.com'
    sources.ct = {{ log_list = 'list.json', start = 'beginning' }})",
                                                     db.url())));
  const auto isolated = start();
  ASSERT_TRUE(eventually([&] { return rows("ct_logs WHERE error IS NOT NULL") == 1; }));
  configure({});
  const auto healthy = start();
  EXPECT_TRUE(verifies(log));
}

class PrivateArchive : public Isolation {
 protected:
  PrivateArchive() : Isolation{ServerMode::dedicated} {}
};

TEST_F(PrivateArchive, PausesBelowTheReserveWithAGapAndAnAlertWhileHitsGoOn) {
  watch("", {{"ct", "archive = true\narchive_reserve = '1MB'"}}, webhook_target);
  poll();
  watch("", {{"ct", "archive = true\narchive_reserve = '1000GB'"}}, webhook_target);
  log.grow(98);
  issue({.names = {"vzorbank-login.test"}});
  poll();
  EXPECT_EQ(rows("certificates"), 2);
  EXPECT_EQ(services.hooks.count("archiving is paused"), 1);
  EXPECT_EQ(services.hooks.count("vzorbank-login.test"), 1);

  watch("", {{"ct", "archive = true\narchive_reserve = '1MB'"}}, webhook_target);
  poll();
  log.grow(10);
  poll();
  EXPECT_EQ(rows("certificates"), 7);
  EXPECT_THAT(db.column("SELECT concat_ws(' ', kind, begin_index, end_index) FROM weir.coverage_gaps"),
              ElementsAre("not archived 2 102"));
  EXPECT_EQ(rows("findings WHERE reasons[2] LIKE 'it recovered at %'"), 1);
}

using LargeInputs = WatchDeployment;

TEST_F(LargeInputs, ListsAndExportsOfFindingsStream) {
  if (sanitized) GTEST_SKIP() << "the sanitizers need memory";
  const int finding_count = scaled(30'000, 1'000'000);
  db.execute(fmt::format(R"(
    SET LOCAL statement_timeout = 0;
    INSERT INTO weir.findings (kind, key, subject, score, reasons, status)
    SELECT 'lookalike', n, n || '.test', 70, '{{a reason}}', 'confirmed' FROM generate_series(1, {}) n)",
                         finding_count));
  for (const auto& [arguments, marker] : std::initializer_list<std::pair<std::vector<std::string>, std::string>>{
           {{"findings", "list"}, "a reason"},
           {{"findings", "list", "--json"}, "a reason"},
           {{"export", "--format", "csv"}, "a reason"},
           {{"export", "--format", "rpz"}, "*."},
           {{"export", "--format", "stix"}, R"("type":"note")"},
           {{"export", "--format", "misp"}, "a reason"}}) {
    std::vector<std::string> limited = command(arguments);
    limited.insert(limited.begin(), {"prlimit", "--data=100000000"});
    const Finished result = run(limited);
    EXPECT_EQ(result.status, 0) << arguments.back() << ": " << result.err;
    EXPECT_EQ(std::ranges::distance(result.out | std::views::split(marker)), finding_count + 1) << arguments.back();
  }
}

TEST_F(LargeInputs, ProbesAnswerWhileAReloadReadsItsConfig) {
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  // Reading a FIFO blocks until the test writes to it, as reading a huge watchlist takes time.
  const std::filesystem::path fifo = scratch.path() / "domains.txt";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  watch("domain_files = ['domains.txt']");
  daemon->signal(SIGHUP);
  std::ofstream writer{fifo};
  for (const char* path : {"/healthz", "/readyz", "/metrics"}) EXPECT_EQ(http_get(*daemon, path).status, 200) << path;
  writer << "added.test\n";
  writer.close();
  EXPECT_TRUE(daemon->eventually_logs("reloaded the config"));
  EXPECT_TRUE(eventually([&] { return rows("watched_domains") == 2; }));
}

}  // namespace
}  // namespace weir::test
