#include "weir/app/progress.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "weir/app/table.hpp"

namespace weir::app {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr auto sample_interval = 1s;
constexpr auto span_remembered = 1min;
constexpr auto shortest_span = 5s;
/// More than the busiest log gains between two polls.
constexpr std::uint64_t usual_lag = 10'000;

std::string rounded_up(double seconds) {
  if (seconds < 55) return fmt::format("{} s", 5 * std::ceil(seconds / 5));
  if (seconds < 2 * 3600) return fmt::format("{} min", std::ceil(seconds / 60));
  return seconds < 48 * 3600 ? fmt::format("{} h", std::ceil(seconds / 3600))
                             : fmt::format("{} days", std::ceil(seconds / 86'400));
}

}  // namespace

std::string Progress::describe(const std::vector<lanes::LogProgress>& logs, std::uint64_t read,
                               runtime::TimePoint now) {
  if (samples_.empty() || now >= samples_.back().at + sample_interval) {
    Sample& sample = samples_.emplace_back(Sample{.at = now, .read = read});
    for (const lanes::LogProgress& log : logs) {
      if (log.lag > usual_lag && !log.failing) sample.lags.emplace(log.name, log.lag);
    }
    while (now - samples_.front().at > span_remembered) samples_.pop_front();
  }
  const Seconds span = std::max<runtime::Duration>(now - samples_.front().at, 1s);
  const double rate = static_cast<double>(read - samples_.front().read) / span.count();

  std::uint64_t lag = 0;
  for (const lanes::LogProgress& log : logs) lag += log.lag;
  const auto failing = std::ranges::count(logs, true, &lanes::LogProgress::failing);
  return fmt::format("{}{} | {} entries/s | lag {}{} | {} read", count_of(logs.size(), "log", "logs"),
                     failing > 0 ? fmt::format(", {} failing", failing) : "", grouped(static_cast<std::uint64_t>(rate)),
                     grouped(lag), forecast(), grouped(read));
}

/// The soonest is if the logs that finish leave their share of some limit to the rest, and the latest if they do not.
std::string Progress::forecast() const {
  const Sample& newest = samples_.back();
  double longest = 0;
  double lags = 0;
  double gains = 0;
  std::size_t losing = 0;
  for (const auto& [name, lag] : newest.lags) {
    // From its peak, since a log that signs rarely adds much at once. A peak that is recent says nothing yet.
    const auto lag_in = [&](const Sample& sample) { return sample.lags.contains(name) ? sample.lags.at(name) : 0; };
    const Sample& peak = *std::ranges::max_element(samples_, {}, lag_in);
    if (lag_in(peak) > lag && newest.at - peak.at >= shortest_span &&
        (lag_in(samples_.front()) == 0 || lag < lag_in(samples_.front()))) {
      const double gain = static_cast<double>(lag_in(peak) - lag) / Seconds{newest.at - peak.at}.count();
      longest = std::max(longest, static_cast<double>(lag) / gain);
      lags += static_cast<double>(lag);
      gains += gain;
    } else if (lag_in(samples_.front()) > 0 && newest.at - samples_.front().at > span_remembered / 2) {
      ++losing;
    }
  }
  if (losing > 0) return fmt::format(", not catching up on {}", count_of(losing, "log", "logs"));
  if (longest == 0) return "";
  const std::string soonest = rounded_up(lags / gains);
  const std::string latest = rounded_up(longest);
  return soonest == latest ? ", caught up in about " + latest
                           : fmt::format(", caught up in about {} to {}", soonest, latest);
}

}  // namespace weir::app
