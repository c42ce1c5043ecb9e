#include <algorithm>
#include <random>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "bench/real_logs.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Member = sim::Ecosystem::Member;

/// A certificate from a foreign CA, in one log only, which is the hardest case.
struct Canary {
  std::string name;
  const sim::Log* log = nullptr;
  Clock::time_point signed_at;
};

class Ecosystem : public RealLogs {
 protected:
  /// In one log at random, and at the end of each burst.
  void plant_canaries() {
    const Member& chosen = ecosystem.members().at(random_() % ecosystem.members().size());
    for (const Member& member : ecosystem.members()) {
      if (!ecosystem.has_just_signed(member) || (&member != &chosen && member.head_interval == 1s)) continue;
      const std::string name = fmt::format("canary{}.example.com", canaries_.size());
      member.log->add({.number = (1ULL << 40U) + canaries_.size(), .names = {name}, .authority = "Foreign"}, true);
      canaries_.push_back({.name = name, .log = member.log, .signed_at = Clock::now()});
    }
  }

  void note_busy_times() {
    for (const Member& member : ecosystem.members()) busy_[member.log][Clock::now()] = member.log->ledger().busy;
  }

  /// Entries that are not yet durable, in the logs that sign every second.
  double lag() {
    std::uint64_t sizes = 0;
    for (const Member& member : ecosystem.members()) sizes += member.head_interval == 1s ? member.log->size() : 0;
    const std::int64_t read = db.number("SELECT sum(next_index) FROM weir.coverage WHERE name NOT LIKE '%/bursts_'");
    return static_cast<double>(sizes) - static_cast<double>(read);
  }

  void report_latency() {
    const sim::Service& hooks = *sim.services().find("hooks");
    ASSERT_TRUE(eventually(
        [&] { return db.number("SELECT count(*) FROM weir.alerts WHERE urgent AND delivered_at IS NULL") == 0; }));
    const std::vector<sim::Visit> visits = hooks.visits();
    std::vector<double> whole;
    std::vector<double> own;
    for (const Canary& canary : canaries_) {
      const auto alert =
          std::ranges::find_if(visits, [&](const sim::Visit& visit) { return visit.body.contains(canary.name); });
      ASSERT_NE(alert, visits.end()) << canary.name;
      // Samples from within the wait, so that the log's part is never overstated.
      const auto& busy = busy_.at(canary.log);
      const Seconds logs_part =
          std::prev(busy.upper_bound(alert->at))->second - busy.lower_bound(canary.signed_at)->second;
      whole.push_back(Seconds{alert->at - canary.signed_at}.count());
      own.push_back(whole.back() - std::max(logs_part.count(), 0.0));
    }
    fmt::print(
        "from head to alert, {} canaries: median {:.1f} s, 99% {:.1f} s; without the log's response time {:.1f} s and "
        "{:.1f} s\n",
        whole.size(), quantile(whole, 0.5), quantile(whole, 0.99), quantile(own, 0.5), quantile(own, 0.99));
    EXPECT_LT(quantile(own, 0.99), 20);
  }

 private:
  std::mt19937 random_{2027};
  std::vector<Canary> canaries_;
  std::map<const sim::Log*, std::map<Clock::time_point, Clock::duration>> busy_;
};

TEST_F(Ecosystem, KeepingUp) {
  const std::chrono::seconds length = bench_length(20min);
  const auto daemon = start_at_the_heads();
  std::vector<double> lags;
  play([&](std::chrono::seconds time) {
    plant_canaries();
    note_busy_times();
    lags.push_back(lag());
    if (time % 15s == 0s) {
      EXPECT_EQ(http_get(*daemon, "/metrics").status, 200);
    }
    return time < length;
  });
  const double core = 100 * daemon->cpu_seconds() / Seconds{length}.count();
  const double peak = daemon->peak_megabytes();
  const auto third = std::ssize(lags) / 3;
  const double early = quantile({lags.begin(), lags.begin() + third}, 0.5);
  const double late = quantile({lags.end() - third, lags.end()}, 0.5);
  fmt::print(
      "{:.1f}% of a core, {:.1f} MB at most, {:.2f}% of requests throttled; median lag {} in the first third, {} in "
      "the last\n",
      core, peak, percent_throttled(), early, late);
  EXPECT_LE(core, 10);
  EXPECT_LE(peak, 64);
  EXPECT_LT(percent_throttled(), 2);
  EXPECT_LT(late, 1.25 * early);
  expect_nothing_missed();
  report_latency();
}

/// One owner's logs, from the restart until all of them have caught up.
struct Recovery {
  std::uint64_t calls_per_min = 0;
  std::uint64_t backlog = 0;
  std::uint64_t answered = 0;
  std::chrono::seconds took{};
};

TEST_F(Ecosystem, Starting) {
  // The daemon has this server to itself, so it must start that too.
  scratch.write("weir.toml", boost::replace_first_copy(slurp(scratch.path() / "weir.toml"), "\"state\"", "\"own\""));
  ASSERT_EQ(once().status, 0);
  std::vector<double> times;
  for (int i = 0; i < 9; ++i) {
    const Clock::time_point began = Clock::now();
    const auto daemon = start();
    ASSERT_TRUE(eventually([&] { return http_get(*daemon, "/readyz").status == 200; }));
    times.push_back(Seconds{Clock::now() - began}.count());
    EXPECT_EQ(daemon->stop(), 0);
  }
  fmt::print("start to ready: median {:.2f} s, at most {:.2f} s\n", quantile(times, 0.5), quantile(times, 1));
  EXPECT_LT(quantile(times, 1), 1);
}

TEST_F(Ecosystem, CatchingUp) {
  ASSERT_EQ(start_at_the_heads()->stop(), 0);
  const std::chrono::seconds downtime = bench_length(60min);
  ecosystem.advance(downtime);
  const auto daemon = start();
  std::map<std::string, Recovery> owners;
  play([&](std::chrono::seconds time) {
    const std::set<std::string> current =
        db.column("SELECT log_id FROM weir.coverage WHERE tree_size - next_index < 5000");
    std::map<std::string, Recovery> so_far;
    std::set<std::string> behind;
    for (const Member& member : ecosystem.members()) {
      const sim::Ledger ledger = member.log->ledger();
      Recovery& owner = so_far[member.log->owner()];
      owner = {.calls_per_min = member.log->behaviour().calls_per_min,
               .backlog = owner.backlog + (member.growth * static_cast<std::uint64_t>(downtime.count())),
               .answered = owner.answered + ledger.requests - ledger.throttled,
               .took = time};
      if (time < 10s || !current.contains(member.log->id())) behind.insert(member.log->owner());
    }
    std::erase_if(so_far, [&](const auto& owner) { return behind.contains(owner.first); });
    owners.merge(so_far);
    return !behind.empty() && time < downtime;
  });

  fmt::print("{:<18} {:>10} {:>8} {:>12} {:>12}\n", "Owner", "backlog", "seconds", "requests/s", "its limit");
  for (const auto& [name, owner] : owners) {
    fmt::print("{:<18} {:>10} {:>8} {:>12.1f} {:>12}\n", name, owner.backlog, owner.took.count(),
               static_cast<double>(owner.answered) / Seconds{owner.took}.count(), owner.calls_per_min / 60);
  }
  std::istringstream log{daemon->err()};
  for (std::string line; std::getline(log, line);) {
    if (line.contains("entries/s")) fmt::print("{}\n", line);
  }
  fmt::print("{:.0f} CPU-seconds, {:.1f} MB at most, {:.2f}% of requests throttled\n", daemon->cpu_seconds(),
             daemon->peak_megabytes(), percent_throttled());
  EXPECT_THAT(daemon->err(), testing::HasSubstr("caught up in about"));
  expect_nothing_missed();
}

}  // namespace
}  // namespace weir::test
