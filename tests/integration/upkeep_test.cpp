#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/watch_deployment.hpp"
#include "weir/model/text.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

const char* const file_target = "[[alerts]]\nkind = 'jsonl'\npath = 'out'\n";

class Upkeep : public WatchDeployment {
 protected:
  using WatchDeployment::WatchDeployment;

  void age(const std::string& table, const std::string& column, int days) {
    db.execute(fmt::format("UPDATE weir.{0} SET {1} = {1} - interval '{2} days'", table, column, days));
  }

  /// Every table, as text.
  [[nodiscard]] std::string everything() {
    return *db.column(
                  "SELECT schema_to_xml('weir', false, false, '')::text || (SELECT coalesce(string_agg(encode(body, "
                  "'escape'), ''), '') FROM weir.responses)")
                .begin();
  }

  void watch_companies(const std::string& keys = "companies = ['99000024']") {
    watch(keys, {{"ares", ""}}, file_target);
  }

  sim::Person leaver{"Žofie", "Odcházející", "1970-01-01"};
  sim::Person stayer{"Director", "S", "1971-01-01"};
  sim::Company bank{.ico = "99000024", .name = "Vzor s.r.o.", .directors = {stayer}};
};

TEST_F(Upkeep, ByDefaultTheArchiveGoesAndFindingsDecisionsAndDeadLettersStay) {
  watch("", {{"ct", "archive = true"}, {"rdap", ""}}, file_target);
  log.grow(5000);
  log.add_der("junk");
  issue({.names = {"www.vzorbank.example"}});
  issue({.names = {"vzorbank-login.test"}});
  poll();
  ASSERT_EQ(weir({"findings", "confirm", "vzorbank-login.test"}).status, 0);
  ASSERT_GT(rows("alerts WHERE delivered_at IS NOT NULL"), 0);
  ASSERT_GT(rows("answers WHERE polled_at IS NULL"), 0);
  for (const auto& [table, column] : std::map<std::string, std::string>{{"certificates", "first_seen"},
                                                                        {"findings", "last_seen"},
                                                                        {"decisions", "decided_at"},
                                                                        {"dead_letters", "failed_at"},
                                                                        {"alerts", "delivered_at"},
                                                                        {"answers", "fetched_at"}}) {
    age(table, column, 4000);
  }
  issue({.names = {"recent.test"}});
  poll();
  EXPECT_EQ(db.column("SELECT names[1] FROM weir.certificates"),
            (Strings{"recent.test", "vzorbank-login.test", "www.vzorbank.example"}));
  EXPECT_EQ(rows("sightings"), 6);
  EXPECT_EQ(rows("certificate_names"), 3);
  EXPECT_EQ(rows("alerts WHERE delivered_at IS NOT NULL") + rows("answers WHERE fetched_at < now() - interval '1 day'"),
            0);
  EXPECT_EQ((std::array{rows("findings"), rows("decisions"), rows("dead_letters")}),
            (std::array<std::int64_t, 3>{2, 1, 1}));

  issue({.names = {"vzorbank.example.vzorbank-login.test"}});
  poll();
  ASSERT_EQ(rows("findings WHERE score > 80"), 1);
  EXPECT_EQ(rows("alerts WHERE urgent"), 0) << "it was reported before";

  age("findings", "last_seen", 4000);
  watch("", {}, "[retention]\nfindings = '10y'\ndead_letters = '10 years'");
  poll();
  EXPECT_EQ(db.column("SELECT status FROM weir.findings"), Strings{"new"});
  EXPECT_EQ(rows("dead_letters"), 0);
}

TEST_F(Upkeep, AnErasedPersonIsNowhereAndDoesNotComeBack) {
  services.ares.put(bank);
  watch_companies();
  poll();
  bank.directors.push_back(leaver);
  services.ares.put(bank);
  poll();
  ASSERT_EQ(weir({"findings", "dismiss", "99000024", "--reason", "we know Žofie Odcházející"}).status, 0);
  ASSERT_THAT(everything(), HasSubstr("Odcházející"));

  EXPECT_EQ(json_of({"erase", "ZOFIE ODCHAZEJICI"})["findings"], 1);
  poll();
  EXPECT_THAT(everything(), Not(testing::ContainsRegex("Odch|odch|1970-01-01")));
  EXPECT_EQ(db.column("SELECT reasons[1] FROM weir.findings"), Strings{"new director: [erased]"});
  EXPECT_EQ(rows("entities WHERE type = 'person'"), 1);
  EXPECT_EQ(weir({"erase", "nobody"}).status, 1);
}

TEST_F(Upkeep, AnErasedCompanyIsNotFoundAgainByItsName) {
  watch_companies("company_names = ['Vzor']");
  poll();
  services.ares.put({.ico = "99000041", .name = "Vzor Osobní", .seat = "Domácí 7"});
  poll();
  ASSERT_EQ(findings("company_namesake").size(), 1);
  EXPECT_THAT(weir({"erase", "99000041"}).err, HasSubstr("no person or sole trader"));
  db.execute(R"(UPDATE weir.entities SET attributes = attributes || '{"legal_form": "101"}' WHERE key = '99000041')");
  ASSERT_EQ(weir({"erase", "99000041"}).status, 0);
  poll();
  EXPECT_THAT(everything(), Not(testing::ContainsRegex("Osobn|Dom.+ 7")));
  EXPECT_EQ(findings("company_namesake").size(), 1);
}

TEST_F(Upkeep, PersonalDataExpiresOnceNoWatchedRegisterHasIt) {
  bank.directors.push_back(leaver);
  services.ares.put(bank);
  watch_companies();
  poll();
  bank.directors.pop_back();
  services.ares.put(bank);
  poll();
  age("entities", "last_seen", 366);
  poll();
  EXPECT_THAT(everything(), Not(testing::ContainsRegex("Odch|odch")));
  EXPECT_EQ(db.column("SELECT reasons[1] FROM weir.findings"), Strings{"director gone: [erased]"});

  watch_companies("");
  poll();
  age("entities", "last_seen", 366);
  poll();
  EXPECT_EQ(rows("entities WHERE type = 'person'"), 0);
  watch_companies();
  poll();
  EXPECT_EQ(rows("findings"), 1) << "the director who stayed is no news";
}

/// Restores from one private server to another.
class Backup : public Upkeep {
 protected:
  Backup() : Upkeep{ServerMode::dedicated} {}
};

TEST_F(Backup, ABackupRestoredElsewhereResumesWhereItLeftOff) {
  services.ares.put(bank);
  serve("domains = ['.example.com']\ncompanies = ['99000024']", {{"ct", ""}, {"ares", ""}}, file_target);
  log.grow(2998);
  const auto daemon = start();
  ASSERT_TRUE(verifies(log) && eventually([&] { return rows("entities WHERE type = 'person'") == 1; }));
  ASSERT_EQ(weir({"findings", "dismiss", "1"}).status, 0);
  const Finished backup = weir({"backup"});
  ASSERT_EQ(backup.status, 0) << backup.err;
  EXPECT_THAT(run(command({"restore"}), {.input = backup.out}).err, HasSubstr("was left alone"));
  daemon->stop(SIGKILL);

  const Scratch elsewhere;
  use_config(elsewhere.write("weir.toml", slurp(scratch.path() / "services.toml")));
  EXPECT_EQ(run(command({"restore"}), {.input = backup.out.substr(0, backup.out.size() / 2)}).status, 1);
  const Finished restored = run(command({"restore"}), {.input = backup.out});
  ASSERT_EQ(restored.status, 0) << restored.err;
  log.grow(1000);
  const std::uint64_t served = log.ledger().entries_served;
  const std::size_t calls = services.ares.count();
  EXPECT_EQ(once("15s").status, 0);
  EXPECT_LT(log.ledger().entries_served - served, 1000 + 256);
  EXPECT_EQ(services.ares.count(), calls);
  EXPECT_EQ(json_of({"coverage"})["complete"], true);
  EXPECT_EQ(json_of({"findings", "list"}).size(), log.watched().size());
  EXPECT_EQ(json_of({"findings", "show", "1"})["status"], "dismissed");
  EXPECT_EQ(json_of({"search", "example.com"})["certificates"].size(), log.watched().size());
}

TEST_F(Upkeep, AnInstallationThatIsGoneLosesItsPollsAndTargets) {
  watch_companies();
  poll();
  std::filesystem::remove(scratch.path() / "state/installation");
  watch();
  poll();
  EXPECT_EQ(rows("polls") + rows("alert_targets"), 2);
  age("installations", "seen_at", 8);
  poll();
  EXPECT_EQ(rows("polls") + rows("alert_targets"), 0);
}

TEST_F(Upkeep, TheBandwidthCapHoldsOverAllLogs) {
  sim::Log& first = add_log(LogProtocol::rfc6962, 20'000);
  sim::Log& second = add_log(LogProtocol::rfc6962, 20'000);
  watch("", {{"ct", "bandwidth = '2MB/s'"}});
  const auto began = std::chrono::steady_clock::now();
  const auto daemon = start();
  ASSERT_TRUE(
      eventually([&] { return std::min(first.ledger().entries_served, second.ledger().entries_served) >= 1280; }));
  // That is ten pages of over 1 MB, of which the first few go on too low an estimate.
  EXPECT_GT(std::chrono::steady_clock::now() - began, std::chrono::seconds{3});
  EXPECT_TRUE(eventually([&] { return json_of({"status"})["lanes"][0]["reason"] == "the bandwidth cap is reached"; }));
}

TEST_F(Upkeep, AnExpiredLogIsReadWhileItAnswersAndThenRetires) {
  sim::Log& current = sim.add_log("current", LogProtocol::rfc6962);
  json list = json::parse(sim.log_list());
  list["operators"][0]["tiled_logs"][0]["temporal_interval"]["end_exclusive"] = "2020-01-01T00:00:00Z";
  scratch.write("list.json", list.dump());
  use_config(scratch.write(
      "weir.toml", format_storage_settings() +
                       "http.listen = '127.0.0.1:0'\nwatch.domains = '.example.com'\n"
                       "sources.ct = { log_list = 'list.json', start = 'beginning', poll_interval = '200ms' }"));
  poll();
  EXPECT_EQ(coverage(log, "verified_size"), 2);

  for (sim::Log* failing : {&log, &current}) failing->behave({.fail_every = 1});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return rows("ct_logs WHERE failing_since IS NOT NULL") == 2; }));
  age("ct_logs", "failing_since", 1);
  const sim::Log& healthy = sim.add_log("healthy", LogProtocol::rfc6962);
  list["operators"][0]["logs"] = json::parse(sim.log_list())["operators"][0]["logs"];
  EXPECT_EQ(rows("coverage WHERE listed"), 2) << "with every log failing, the fault may be ours";
  model::replace_file(scratch.path() / "list.json", list.dump());
  ASSERT_TRUE(daemon->eventually_logs("/log: retired"));
  EXPECT_TRUE(eventually([&] { return metric(*daemon, "weir_ct_logs") == 2; }));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_EQ(db.column("SELECT log_id FROM weir.coverage WHERE listed"), (Strings{current.id(), healthy.id()}));

  current.behave({});
  ASSERT_EQ(weir({"breaker", "reset", "ct"}).status, 0);
  const std::uint64_t requests = log.ledger().requests;
  poll();
  EXPECT_EQ(log.ledger().requests, requests);
  EXPECT_EQ(json_of({"coverage"})["complete"], true);
}

}  // namespace
}  // namespace weir::test
