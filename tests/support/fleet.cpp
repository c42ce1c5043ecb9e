#include "support/fleet.hpp"

#include <thread>

#include <fmt/format.h>

#include "weir/model/text.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

constexpr int log_count = 9;
constexpr std::uint64_t fleet_ceiling = 20;
constexpr std::chrono::milliseconds window = 2s;

std::string watch_for(int hosts) {
  std::string text = "domains = ['.example.com']\nhosts = [";
  for (int i = 1; i <= hosts; ++i) text += fmt::format("'2001:db8::{:x}',", i);
  text += "]\ncompanies = [";
  for (int i = 0; i < hosts / 2; ++i) text += fmt::format("{},", 99'000'000 + i);
  return text + ']';
}

}  // namespace

void Fleet::join(std::size_t daemon) {
  std::filesystem::create_directories(scratch.path() / std::to_string(daemon));
  const auto config = scratch.write(fmt::format("{}/weir.toml", daemon), slurp(scratch.path() / "services.toml"));
  daemons_.at(daemon) = std::make_unique<Process>(std::vector<std::string>{built("weir"), "run", "--config", config},
                                                  Launch{.environment = {"WEIR_DATABASE_URL=" + db.url()}});
}

void Fleet::end_lease(std::size_t daemon, Leases leases) {
  if (leases == Leases::run_out) return;
  db.execute(fmt::format("UPDATE weir.daemons SET expires_at = now() WHERE installation = '{}'",
                         model::trim(slurp(scratch.path() / std::to_string(daemon) / "state/installation"))));
}

void Fleet::await_even_shares(std::int64_t daemons, std::chrono::duration<double>& longest) {
  const auto began = std::chrono::steady_clock::now();
  EXPECT_TRUE(eventually([&] {
    return db.number(fmt::format(R"(
      SELECT (count(*) = {} AND sum(held) = {} AND max(held) - min(held) <= 1)::int FROM (
        SELECT count(*) AS held FROM weir.ct_leases JOIN weir.daemons d ON d.id = daemon WHERE expires_at > now()
        GROUP BY daemon) shares)",
                                 daemons, log_count)) == 1;
  }));
  longest = std::max<std::chrono::duration<double>>(longest, std::chrono::steady_clock::now() - began);
}

Fleet::Figures Fleet::run_rounds(int rounds, Leases leases) {
  std::vector<sim::Log*> logs(log_count);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    logs[i] = &sim.add_log(fmt::format("log{}", i), i % 2 == 0 ? LogProtocol::tiled : LogProtocol::rfc6962,
                           {.first_issuance = i * 150});
  }
  const int hosts = rounds * (leases == Leases::run_out ? 600 : 200);
  const std::string rate = fmt::format("rate = '{}/{}ms'", fleet_ceiling, window.count());
  serve(watch_for(hosts), {{"ct", ""}, {"shodan", rate}, {"ares", rate}});
  services.ares.set_invent(true);
  for (const char* name : {"shodan", "ares"}) services.find(name)->limit({.calls = fleet_ceiling, .window = window});
  std::jthread growth{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
      for (sim::Log* log : logs) log->grow(leases == Leases::run_out ? 34 : 6);
    }
  }};

  Figures figures;
  for (std::size_t daemon = 0; daemon < daemons_.size(); ++daemon) {
    join(daemon);
    await_even_shares(static_cast<std::int64_t>(daemon) + 1, figures.after_join);
  }
  for (std::size_t round = 0; std::cmp_less(round, rounds); ++round) {
    const std::size_t killed = round % 3;
    daemons_.at(killed)->stop(SIGKILL);
    end_lease(killed, leases);
    await_even_shares(2, figures.after_loss);
    join(killed);
    await_even_shares(3, figures.after_join);

    const std::size_t frozen = (round + 1) % 3;
    daemons_.at(frozen)->signal(SIGSTOP);
    end_lease(frozen, leases);
    await_even_shares(2, figures.after_loss);
    daemons_.at(frozen)->signal(SIGCONT);
    await_even_shares(3, figures.after_join);
  }
  growth = {};
  for (const sim::Log* log : logs) {
    EXPECT_TRUE(verifies(*log));
    figures.entries += log->size();
  }
  for (const auto& daemon : daemons_) EXPECT_EQ(daemon->stop(), 0);
  expect_issuances(sim.watched());
  EXPECT_EQ(rows("coverage_gaps") + rows("dead_letters") + rows("sightings WHERE NOT verified"), 0);
  for (const char* name : {"shodan", "ares"}) {
    const sim::Service& service = *services.find(name);
    EXPECT_GT(service.count(), fleet_ceiling) << name;
    EXPECT_EQ(calls_over_limit(service), 0) << name;
    figures.calls += service.count();
    figures.most_in_a_window = std::max(figures.most_in_a_window, service.most_within(window));
  }
  return figures;
}

}  // namespace weir::test
