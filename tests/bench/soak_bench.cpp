#include <algorithm>
#include <random>

#include <fmt/ranges.h>

#include "bench/real_logs.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

class Soak : public RealLogs {
 protected:
  /// Heals the last few logs, and gives each of some others one fault.
  void move_faults() {
    heal();
    for (const char* fault :
         {"fail_every", "cut_every", "throttle_every", "drip_every", "bloat_every", "stale_every", "tamper_times"}) {
      sim::Log& log = *ecosystem.members().at(random_() % ecosystem.members().size()).log;
      sim::Behaviour behaviour = log.behaviour();
      afflicted_.try_emplace(&log, behaviour);
      behaviour.set(fault, 1 + (random_() % 2));
      behaviour.bloat_mb = random_() % 2 == 0 ? 10 : 70;
      behaviour.tamper_index = log.size() + 1;
      log.behave(behaviour);
    }
  }

  void heal() {
    for (const auto& [log, usual] : std::exchange(afflicted_, {})) log->behave(usual);
  }

  void disturb(std::chrono::seconds time, const Process& daemon) {
    if (time % 20s == 0s) move_faults();
    if (time % 20s == 0s) sim.services().hooks.behave({.fail_every = random_() % 3});
    if (time % 5min == 40s) daemon.signal(SIGHUP);
    if (time % 5min == 140s) db.crash();
    if (time % 5min == 240s) {
      db.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'weir' AND pid <> "
          "pg_backend_pid()");
    }
  }

 private:
  std::mt19937 random_{2027};
  std::map<sim::Log*, sim::Behaviour> afflicted_;
};

/// Prints the median of each sixth of the run. The last may not be much above those of the first half.
void expect_flat(const char* what, const std::vector<double>& samples) {
  const auto part = std::ssize(samples) / 6;
  std::vector<double> medians;
  for (auto from = samples.begin(); medians.size() < 6; from += part)
    medians.push_back(quantile({from, from + part}, 0.5));
  fmt::print("{}: {:.0f}; at most {:.0f}\n", what, fmt::join(medians, ", "), quantile(samples, 1));
  EXPECT_LT(medians.back(), 1.15 * std::max({medians[0], medians[1], medians[2]})) << what;
}

TEST_F(Soak, MemoryAndDescriptorsStayFlatThroughFaults) {
  const std::chrono::seconds length = bench_length(30min);
  const auto daemon = start_at_the_heads();
  std::vector<double> memory;
  std::vector<double> descriptors;
  play([&](std::chrono::seconds time) {
    disturb(time, *daemon);
    if (time % 15s == 0s) {
      EXPECT_EQ(http_get(*daemon, "/metrics").status, 200);
    }
    memory.push_back(daemon->resident_megabytes());
    descriptors.push_back(static_cast<double>(daemon->open_descriptors()));
    return time < length;
  });
  heal();
  expect_flat("megabytes", memory);
  expect_flat("descriptors", descriptors);
  expect_nothing_missed();
  EXPECT_EQ(metric(*daemon, "weir_actor_restarts_total"), 0);
  EXPECT_EQ(daemon->stop(), 0);
}

}  // namespace
}  // namespace weir::test
