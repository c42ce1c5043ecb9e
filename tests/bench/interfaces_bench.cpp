#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "bench/big_database.hpp"
#include "bench/real_logs.hpp"
#include "support/api_client.hpp"

namespace weir::test {
namespace {

constexpr std::array sizes{50'000, 500'000, 5'000'000};

/// For certificates {0} to {1}. The graph has a tenth as many domains, each with two edges; their addresses are shared
/// unevenly.
const char* const fill_sql = R"(
  SET LOCAL statement_timeout = 0; SET LOCAL work_mem = '256MB';
  INSERT INTO weir.findings (kind, key, subject, score, status, reasons, issuance)
  SELECT 'certificate', encode(sha256(n::text::bytea), 'hex'), name_of(n), n % 101,
         CASE WHEN n % 7 = 0 THEN 'new' ELSE 'dismissed' END, '{{"it is under a watched domain"}}', n
  FROM generate_series({0}, {1}, 25) n;
  INSERT INTO weir.dead_letters (key, source, stage, payload, error, attempts, log, entry_index, watchlist)
  SELECT sha256(n::text::bytea), 'ct:old', 'decode', n::text::bytea, 'unknown entry type ' || n % 9, 1, 1, n, 1
  FROM generate_series({0}, {1}, 250) n;
  INSERT INTO weir.entities
  SELECT 'person', md5(n::text), jsonb_build_object('name', 'Person ' || n) FROM generate_series({0}, {1}, 250) n;
  CREATE TEMP TABLE made ON COMMIT DROP AS
  SELECT 'h' || n || '.' || name_of(n / 4) AS host, name_of(n / 4) AS domain,
         host('10.0.0.0'::inet + (power(n % 99991 / 99991.0, 3) * 50000)::int) AS ip
  FROM generate_series({0} / 10, {1} / 10 - 1) n;
  INSERT INTO weir.entities SELECT type, key, '{{}}' FROM made, LATERAL (
    VALUES ('domain', host), ('domain', domain), ('ip', ip)) e (type, key) ON CONFLICT DO NOTHING;
  INSERT INTO weir.edges (from_type, from_key, relation, to_type, to_key, source, evidence)
  SELECT 'domain', host, e.*, 'shodan', 'a look-up' FROM made, LATERAL (
    VALUES ('under', 'domain', domain), ('resolves_to', 'ip', ip)) e;
  ANALYZE; CHECKPOINT)";

enum class Job : std::uint8_t {
  /// It gives a page or one thing, and must take under 50 ms at the 95th percentile.
  quick,
  /// It gives a page or one thing, whatever the size of the rest.
  fixed,
  /// It counts, filters or lists a table.
  whole,
  /// It reads or writes the whole archive, and is not run on the largest.
  archive
};

struct Probe {
  const char* name;
  Job job;
  /// A path below /api/v1, with a body after a space, or a command. It is made from a random n within the archive and
  /// g within the graph.
  const char* sql;
};

using enum Job;
constexpr std::array probes{
    Probe{"search by name", quick, "'/search?by=name&q=www.' || name_of(n)"},
    Probe{"search by tree", quick, "'/search?q=' || name_of(n)"},
    Probe{"search by tree, a platform", quick, "'/search?q=platform' || n % 100 || '.example'"},
    Probe{"search by fingerprint", quick, "'/search?q=' || encode(sha256((n / 2 * 2)::text::bytea || 'f'), 'hex')"},
    Probe{"search by issuer", fixed, "'/search?by=issuer&q=trust+' || n % 40"},
    Probe{"search by substring, a page", fixed, "'/search?q=' || left(md5(n::text), 8)"},
    Probe{"findings", quick, "'/findings?cursor=' || n / 25 + 101"},
    Probe{"findings by status and score", quick, "'/findings?status=new&min_score=' || n % 101"},
    Probe{"findings by part of subject", whole, "'/findings?subject=' || name_of(n)"},
    Probe{"a case", quick, "'/findings/' || n / 26 + 1"},
    Probe{"confirm", fixed, "'/findings/' || n / 26 + 1 || '/confirm {}'"},
    Probe{"dismiss", fixed, "'/findings/' || n / 26 + 1 || '/dismiss {}'"},
    Probe{"reopen", fixed, "'/findings/' || n / 26 + 1 || '/reopen {}'"},
    Probe{"entities", fixed, "'/entities?type=' || (ARRAY['ip', 'domain', 'person', 'app'])[n % 4 + 1]"},
    Probe{"neighbours", quick, "'/neighbours?key=' || name_of(g / 4)"},
    Probe{"neighbours of a host", quick, "'/neighbours?key=h' || g || '.' || name_of(g / 4)"},
    Probe{"neighbours of a hub", whole, "'/neighbours?key=10.0.0.' || n % 5"},
    Probe{"lookups", fixed, R"('/lookups {"source":"itunes","query":"band' || n % 250 || '"}')"},
    Probe{"status", whole, "'/status'"},
    Probe{"coverage", whole, "'/coverage'"},
    Probe{"breakers", fixed, "'/breakers'"},
    Probe{"breakers/history", fixed, "'/breakers/history'"},
    Probe{"breakers/disable", fixed, R"('/breakers/disable {"source":"ct"}')"},
    Probe{"breakers/enable", fixed, R"('/breakers/enable {"source":"ct"}')"},
    Probe{"breakers/reset", fixed, R"('/breakers/reset {"source":"ct"}')"},
    Probe{"dead-letters", fixed, "'/dead-letters'"},
    Probe{"dead-letters/groups", whole, "'/dead-letters/groups'"},
    Probe{"a dead letter", fixed, "'/dead-letters/' || n / 260 + 1"},
    Probe{"dead-letters/replay", fixed, R"('/dead-letters/replay {"ids":[' || n / 260 + 1 || ']}')"},
    Probe{"openapi.json", fixed, "'/openapi.json'"},
    Probe{"weir check", fixed, "'check'"},
    Probe{"weir console", fixed, "'console'"},
    Probe{"weir status", whole, "'status'"},
    Probe{"weir coverage", whole, "'coverage'"},
    Probe{"weir match --explain", fixed, "'match --explain ' || name_of(n)"},
    Probe{"weir findings list", whole, "'findings list'"},
    Probe{"weir findings show", fixed, "'findings show ' || n / 26 + 1"},
    Probe{"weir findings dismiss", fixed, "'findings dismiss ' || n / 26 + 1"},
    Probe{"weir export csv", whole, "'export --format csv'"},
    Probe{"weir export jsonl", whole, "'export --format jsonl'"},
    Probe{"weir export stix", whole, "'export --format stix'"},
    Probe{"weir export misp", whole, "'export --format misp'"},
    Probe{"weir export rpz", whole, "'export --format rpz'"},
    Probe{"weir alerts test", fixed, "'alerts test'"},
    Probe{"weir lookup", fixed, "'lookup itunes band' || n % 250"},
    Probe{"weir search", fixed, "'search ' || name_of(n)"},
    Probe{"weir graph", fixed, "'graph ' || name_of(g / 4)"},
    Probe{"weir breaker list", fixed, "'breaker list'"},
    Probe{"weir breaker reset", fixed, "'breaker reset ct'"},
    Probe{"weir dlq list", whole, "'dlq list'"},
    Probe{"weir dlq show", fixed, "'dlq show ' || n / 260 + 1"},
    Probe{"weir dlq report", whole, "'dlq report'"},
    Probe{"weir dlq replay", whole, "'dlq replay --json'"},
    Probe{"weir dlq purge", whole, "'dlq purge --older-than 1d'"},
    Probe{"weir erase", whole, "'erase ' || md5((n / 250 * 250 + 1)::text)"},
    Probe{"weir psql", fixed, "'psql -- --list'"},
    Probe{"weir backtest --archive", archive, "'backtest --archive'"},
    Probe{"weir backup", archive, "'backup'"}};

class Interfaces : public BigDatabase {
 protected:
  std::vector<std::string> calls_for(const Probe& probe, int count, int certificates) {
    const std::string sql = fmt::format(R"(
      SELECT format('%s %s', i, {}) FROM (
        SELECT i, 1 + abs(hashint4(i)) % {} AS n, abs(hashint4(-i)) % {} AS g FROM generate_series({}, {}) i) r)",
                                        probe.sql, certificates - 250, certificates / 10, seed_, seed_ + count - 1);
    seed_ += count;
    std::vector<std::string> calls;
    for (const std::string& row : big->column(sql)) calls.push_back(row.substr(row.find(' ') + 1));
    return calls;
  }

  static void call_route(const ApiClient& api, const std::string& call) {
    const std::size_t space = call.find(' ');
    const auto body = space == std::string::npos ? std::nullopt : std::optional{call.substr(space + 1)};
    const net::Response response = api.call(call.substr(0, space), body);
    EXPECT_EQ(response.status, 200) << call << ": " << response.body;
  }

  void run_command(const std::string& call) {
    std::vector<std::string> arguments;
    boost::split(arguments, call, boost::is_space());
    Finished result = weir(arguments);
    // The invented letters fail again.
    EXPECT_EQ(result.status, call.starts_with("dlq replay") ? 1 : 0) << call << ": " << result.err;
    if (call == "backup") backup = std::move(result.out);
  }

  /// In milliseconds: the 95th percentile of a quick route, and otherwise the median.
  double measure(const ApiClient& api, const Probe& probe, int certificates) {
    const bool is_command = std::string_view{probe.name}.starts_with("weir ");
    const int count = std::array{200, 9, is_command ? 1 : 9, 1}.at(static_cast<std::size_t>(probe.job));
    std::vector<double> times;
    for (const std::string& call : calls_for(probe, count, certificates)) {
      times.push_back(milliseconds_for([&] { is_command ? run_command(call) : call_route(api, call); }));
    }
    return quantile(times, probe.job == quick ? 0.95 : 0.5);
  }

  double time_restore(int certificates) {
    const auto config = scratch.write("restored.toml", fmt::format("state_dir = 'restored{}'", certificates));
    EXPECT_EQ(run({built("weir"), "status", "--config", config}).status, 0);
    return milliseconds_for(
        [&] { EXPECT_EQ(run({built("weir"), "restore", "--config", config}, {.input = backup}).status, 0); });
  }

  std::string backup;

 private:
  int seed_ = 0;
};

void report(const std::string& name, Job job, const std::vector<double>& times) {
  fmt::print("{:<30} {:>10.1f}\n", name, fmt::join(times, " "));
  // Half as much again is for caches and sorting, and 10 ms for noise.
  const double growth = job == whole || job == archive ? 15 : 3;
  EXPECT_LT(times.back(), (growth * times.end()[-2]) + 10) << name;
  if (job == quick) {
    EXPECT_LT(times.back(), 50) << name;
  }
}

TEST_F(Interfaces, NoneGrowsFasterThanItsJob) {
  sim.services().find("itunes")->limit({});
  sim.add_log("log", LogProtocol::tiled);
  configure({.state_dir = "archive",
             .top = "retention.archive = 'forever'",
             .ct = fmt::format("archive = true\n[sources.itunes]\nbase_url = '{0}/itunes'\nrate = '500/s'\n"
                               "[[alerts]]\nkind = 'webhook'\nurl = '{0}/hooks/a'\nmin_score = 100\ndigest_score = 100",
                               sim.url())});
  ASSERT_EQ(once().status, 0);
  std::map<std::string, std::vector<double>> times;
  int stored = 0;
  for (const int size : sizes) {
    add_certificates(stored + 1, size);
    big->execute(fmt::format(fmt::runtime(fill_sql), std::exchange(stored, size) + 1, size));
    std::unique_ptr<Process> daemon;
    std::optional<ApiClient> api;
    times["start to ready"].push_back(
        milliseconds_for([&] { api.emplace(*(daemon = start()), scratch.path() / "archive"); }));
    for (const Probe& probe : probes) {
      if (probe.job != archive || size != sizes.back()) times[probe.name].push_back(measure(*api, probe, size));
    }
    if (size != sizes.back()) times["weir restore"].push_back(time_restore(size));
    EXPECT_EQ(daemon->stop(), 0);
  }

  fmt::print("{:<30} {:>10}\n", "ms, with these certificates", fmt::join(sizes, " "));
  for (const Probe& probe : probes) report(probe.name, probe.job, times[probe.name]);
  report("weir restore", archive, times["weir restore"]);
  report("start to ready", fixed, times["start to ready"]);
  EXPECT_LT(times["start to ready"].back(), 1000);
}

}  // namespace
}  // namespace weir::test
