#include "support/mixed_load.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <thread>

#include <fmt/format.h>

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

constexpr int shodan_ceiling = 100;
constexpr int ares_ceiling = 30;
constexpr milliseconds look_up_timeout = 5s;
constexpr int app_names = 10;

/// More than either can finish in the time. A company takes two calls.
std::int64_t hosts_for(std::int64_t minutes) { return shodan_ceiling * (minutes + 2); }
std::int64_t companies_for(std::int64_t minutes) { return ares_ceiling * (minutes + 2); }

std::string watch_for(std::int64_t minutes) {
  std::string text = "domains = ['.example.com']\nhosts = [";
  for (std::int64_t i = 0; i < hosts_for(minutes); ++i) text += fmt::format("'2001:db8::{:x}',", i + 1);
  text += "]\ncompanies = [";
  for (std::int64_t i = 0; i < companies_for(minutes); ++i) text += fmt::format("{},", 99'000'000 + i);
  text += "]\napps = [";
  for (int i = 0; i < app_names; ++i) text += fmt::format("'Example {}',", i);
  return text + ']';
}

/// It peaks every ten minutes.
double entries_a_second(double second) { return 525 - (475 * std::cos(2 * std::numbers::pi * second / 600)); }

}  // namespace

void MixedLoad::prepare(std::int64_t minutes, int speed) {
  const auto ms = [speed](milliseconds time) { return static_cast<std::uint64_t>(time.count() / speed); };
  const auto keys = [&](int ceiling) {
    return fmt::format("rate = '{}/{}ms'\nbreaker.window = '{}ms'\n", ceiling, ms(1min), ms(30s));
  };
  serve(watch_for(minutes),
        {{"ct", ""},
         {"shodan", keys(shodan_ceiling)},
         {"ares", keys(ares_ceiling)},
         {"virustotal",
          keys(4) + fmt::format("timeout = '{}ms'\nbreaker.cooldown = '{}ms'\nbreaker.max_cooldown = '{}ms'",
                                ms(look_up_timeout), ms(10s), ms(5min))},
         {"itunes",
          keys(20) + fmt::format("poll_interval = '{0}ms'\nbreaker.cooldown = '{0}ms'\nbreaker.max_cooldown = '{0}ms'",
                                 ms(1min))}});
  for (const auto& [name, ceiling] :
       {std::pair{"shodan", shodan_ceiling}, {"ares", ares_ceiling}, {"virustotal", 4}, {"itunes", 20}}) {
    services.find(name)->limit({.calls = static_cast<std::uint64_t>(ceiling), .window = milliseconds{ms(1min)}});
  }
  services.ares.set_invent(true);
  services.shodan.behave({.delay_ms = ms(300ms)});
  services.ares.behave({.delay_ms = ms(200ms)});
  services.virustotal.behave({.hang = 1});
  services.itunes.behave({.up_ms = ms(219s), .down_ms = ms(81s)});
}

MixedLoad::Figures MixedLoad::run_for(std::chrono::minutes simulated, int speed) {
  sim::Log& log = sim.add_log("swinging", LogProtocol::tiled);
  log.grow(1);
  prepare(simulated.count(), speed);
  std::unique_ptr<Process> daemon = start();
  EXPECT_TRUE(eventually([&] { return services.shodan.count() > 0 && services.ares.count() > 0; }));
  const Clock::time_point began = Clock::now();
  const std::int64_t seconds = simulated / 1s;
  for (std::int64_t second = 1; second <= seconds; ++second) {
    log.grow(static_cast<std::uint64_t>(entries_a_second(static_cast<double>(second))));
    std::this_thread::sleep_until(began + (Clock::duration{1s} * second / speed));
    if (second != seconds / 2) continue;
    daemon->stop(SIGKILL);
    daemon = start();
  }
  const Clock::time_point ended = began + (Clock::duration{simulated} / speed);
  EXPECT_TRUE(verifies(log));
  EXPECT_EQ(daemon->stop(), 0);

  const auto calls = [&](const sim::Service& service) {
    return static_cast<double>(
        std::ranges::count_if(service.visits(), [&](const sim::Visit& visit) { return visit.at < ended - 1ms; }));
  };
  const auto minutes = static_cast<double>(simulated.count());
  const milliseconds minute = milliseconds{1min} / speed;
  const Figures figures{
      .most_at_shodan = services.shodan.most_within(minute),
      .most_at_ares = services.ares.most_within(minute),
      .shodan_pace = calls(services.shodan) / (shodan_ceiling * minutes),
      .ares_pace = calls(services.ares) / (ares_ceiling * minutes),
      .waiting = calls(services.virustotal) * static_cast<double>(look_up_timeout / 1s) / static_cast<double>(seconds),
      .entries = log.size()};
  for (const char* name : {"shodan", "ares", "virustotal", "itunes"}) {
    EXPECT_GT(services.find(name)->count(), 0) << name;
    EXPECT_EQ(calls_over_limit(*services.find(name)), 0) << name;
  }
  expect_nothing_lost(log, simulated.count());
  return figures;
}

void MixedLoad::expect_nothing_lost(const sim::Log& log, std::int64_t minutes) {
  for (const char* name : {"shodan", "ares", "virustotal", "itunes"}) {
    services.find(name)->limit({});
    services.find(name)->behave({});
    EXPECT_EQ(weir({"breaker", "reset", name}).status, 0);
  }
  serve(watch_for(minutes), {{"ct", ""},
                             {"shodan", ""},
                             {"ares", ""},
                             {"itunes", ""},
                             {"virustotal", "max_pages = 0\ndaily_quota = 1000000\nmonthly_quota = 1000000"}});
  EXPECT_EQ(once().status, 0);
  expect_issuances(log.watched());
  const auto answers = [&](const std::string& question) {
    return rows(fmt::format("answers WHERE source || ' ' || kind = '{}'", question));
  };
  EXPECT_EQ(rows("answers WHERE source = 'shodan' AND polled_at IS NOT NULL"), hosts_for(minutes));
  EXPECT_EQ(answers("ares company"), companies_for(minutes));
  EXPECT_EQ(answers("ares register"), companies_for(minutes));
  EXPECT_EQ(answers("itunes apps"), 3 * app_names);
  EXPECT_EQ(answers("virustotal domain"),
            db.number("SELECT count(DISTINCT ltrim(subject, '*.')) FROM weir.findings WHERE kind = 'certificate'"));
  EXPECT_EQ(rows("jobs") + rows("dead_letters"), 0);
}

}  // namespace weir::test
