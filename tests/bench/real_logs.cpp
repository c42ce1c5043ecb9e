#include "bench/real_logs.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <thread>

#include <fmt/ranges.h>

namespace weir::test {
namespace {

using namespace std::chrono_literals;

/// Pairs of English words, as real names are, so that they nearly match the brands.
std::vector<std::string> invent(unsigned seed, std::size_t count,
                                const std::function<std::string(std::string, std::string)>& join) {
  std::vector<std::string> words;
  for (const char* size : {"10", "20", "35"}) {
    std::ifstream list{std::string{"/usr/share/dict/scowl/english-words."} + size};
    std::copy_if(std::istream_iterator<std::string>{list}, {}, std::back_inserter(words), [](const std::string& word) {
      return word.size() > 3 && word.size() < 10 &&
             word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
    });
  }
  std::mt19937 random{seed};
  std::vector<std::string> made(count);
  for (std::string& name : made) {
    const std::string& first = words.at(random() % words.size());
    name = join(first, words.at(random() % words.size()));
  }
  return made;
}

sim::Population population() {
  const auto names = invent(1, 500'000, [](const std::string& a, const std::string& b) { return a + b + ".example"; });
  return {.watched_every = 2000, .domains = std::make_shared<const std::vector<std::string>>(names)};
}

}  // namespace

RealLogs::RealLogs() : Deployment{{.tls = true, .population = population()}} { write_config(); }

void RealLogs::write_config(const std::string& more) {
  // With the system's roots too, which a real daemon holds in memory.
  scratch.write("ca.pem", sim.ca_bundle() + slurp("/etc/ssl/certs/ca-certificates.crt"));
  const auto brands =
      invent(2, 100, [](const std::string& a, const std::string& b) { return a.substr(0, 5) + b.substr(0, 4); });
  const auto domains = invent(3, 999, [](const std::string& a, const std::string& b) { return '.' + a + b + ".test"; });
  use_config(
      scratch.write("weir.toml", fmt::format(R"(
state_dir = "state"
http.listen = "127.0.0.1:0"
network.ca_bundle = "ca.pem"
watch = {{ domains = ['.example.com', '{1}'], brands = ['{2}'], issuers = ["Simulated Trust"] }}
[sources.ct]
log_list = "{0}/log_list.json"
{3}
[[alerts]]
kind = "webhook"
url = "{0}/hooks/weir"
burst = 1000)",
                                             sim.url(), fmt::join(domains, "', '"), fmt::join(brands, "', '"), more)));
}

std::unique_ptr<Process> RealLogs::start_at_the_heads() {
  auto daemon = start();
  EXPECT_TRUE(eventually([&] {
    return db.number("SELECT count(*) FROM weir.coverage WHERE verified_size > 0") == std::ssize(ecosystem.members());
  }));
  return daemon;
}

void RealLogs::play(const std::function<bool(std::chrono::seconds)>& each_second) {
  const auto began = std::chrono::steady_clock::now();
  for (auto time = 1s;; ++time) {
    std::this_thread::sleep_until(began + time);
    ecosystem.advance(1s);
    if (!each_second(time)) return;
  }
}

void RealLogs::expect_nothing_missed() {
  ecosystem.sign_all();
  std::set<std::string> watched;
  for (const sim::Ecosystem::Member& member : ecosystem.members()) {
    const sim::Log& log = *member.log;
    EXPECT_TRUE(eventually([&] { return std::cmp_equal(coverage(log, "verified_size"), log.size()); }, 10min))
        << log.name();
    watched.merge(log.watched(static_cast<std::uint64_t>(coverage(log, "first_index"))));
  }
  const auto stored =
      db.column("SELECT key FROM weir.findings WHERE kind = 'certificate' AND subject NOT LIKE 'canary%'");
  EXPECT_EQ(stored, watched);
  EXPECT_THAT(db.column("SELECT f::text FROM weir.findings f WHERE kind <> 'certificate'"), testing::IsEmpty());
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.dead_letters"), 0);
  EXPECT_THAT(db.column("SELECT gap::text FROM weir.coverage_gaps gap"), testing::IsEmpty());
  fmt::print("{} entries read and verified, with {} watched issuances and {} findings\n",
             db.number("SELECT sum(verified_size - first_index) FROM weir.coverage"), watched.size(),
             db.number("SELECT count(*) FROM weir.findings"));
}

double RealLogs::percent_throttled() const {
  double requests = 0;
  double throttled = 0;
  for (const sim::Ecosystem::Member& member : ecosystem.members()) {
    const sim::Ledger ledger = member.log->ledger();
    requests += static_cast<double>(ledger.requests);
    throttled += static_cast<double>(ledger.throttled);
  }
  return 100 * throttled / requests;
}

std::chrono::seconds bench_length(std::chrono::minutes otherwise) {
  const char* minutes = std::getenv("WEIR_BENCH_MINUTES");  // NOLINT(concurrency-mt-unsafe): nothing changes it
  return minutes != nullptr ? std::chrono::minutes{std::stoi(minutes)} : otherwise;
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

}  // namespace weir::test
