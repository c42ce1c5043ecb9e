#include "weir/lanes/coverage_monitor.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/state_files.hpp"
#include "weir/model/text.hpp"
#include "weir/store/watched_domains.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;

constexpr runtime::Duration min_refresh_interval = 2s;
constexpr runtime::Duration max_refresh_interval = 1min;
/// Between those bounds, refreshing takes 1% of the time.
constexpr int interval_to_cost_ratio = 100;

}  // namespace

CoverageMonitor::CoverageMonitor(const LaneEnvironment& environment)
    : Actor{environment.context, "coverage monitor"},
      baselines_path_{environment.state_dir / model::baselines_file},
      is_single_pass_{environment.patience.has_value()},
      observer_{*environment.observer},
      database_{environment.database, 1} {}

void CoverageMonitor::cancel_and_stop() {
  database_.shut_down();
  request_stop();
}

runtime::Task<> CoverageMonitor::run() {
  runtime::Duration interval = min_refresh_interval;
  do {
    co_await sleep_until(is_single_pass_ ? runtime::never : now() + interval);
    const runtime::TimePoint began = now();
    try {
      co_await refresh();
      interval = std::clamp((now() - began) * interval_to_cost_ratio, min_refresh_interval, max_refresh_interval);
    } catch (const std::runtime_error&) {
      // The lanes report the database's state.
      observer_.on_coverage_computed({});
      interval = min_refresh_interval;
    }
  } while (!stopping());
}

runtime::Task<> CoverageMonitor::refresh() {
  CoverageSummary summary;
  std::string baselines;
  co_await database_.transact([&](store::Transaction& transaction) {
    const store::Report coverage = store::read_coverage(transaction, {});
    summary.is_complete = coverage.at("complete");
    for (const store::Report& gap : coverage.at("missing")) ++summary.gap_counts[gap.at("kind")];
    baselines = fmt::to_string(fmt::join(store::list_domains_with_baseline(transaction), "\n"));
  });
  observer_.on_coverage_computed(summary);
  const model::Hash digest = model::sha256({baselines});
  if (digest != baselines_digest_) model::replace_file(baselines_path_, baselines);
  baselines_digest_ = digest;
}

}  // namespace weir::lanes
