#pragma once

#include "weir/lanes/lane.hpp"

namespace weir::lanes {

/// Publishes `store::read_coverage` to the observer, and the domains that have a baseline to `model::baselines_file`.
/// A daemon does so every few seconds, and a single pass once, when it is asked to stop.
class CoverageMonitor final : public runtime::Actor {
 public:
  explicit CoverageMonitor(const LaneEnvironment& environment);

  /// Stops it without a last refresh. Callable from any thread.
  void cancel_and_stop();

 private:
  runtime::Task<> run() override;
  runtime::Task<> refresh();

  std::filesystem::path baselines_path_;
  bool is_single_pass_;
  Observer& observer_;
  store::Database database_;
  std::optional<model::Hash> baselines_digest_;
};

}  // namespace weir::lanes
