#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "weir/lanes/outage_notifier.hpp"
#include "weir/lanes/service_lane.hpp"

namespace weir::lanes {

/// Runs a lane for each service. In rounds, it queues the polls and alerts that are due, and wakes the lanes that have
/// jobs.
class Dispatcher final : public Lane {
 public:
  /// `pipelines` has the settings for each of the environment's services.
  Dispatcher(LaneEnvironment environment, const std::map<std::string, runtime::PipelineSettings>& pipelines);

  /// For a single pass: no other lane will add jobs, so it may stop once it has none. Callable from any thread.
  void conclude();

  void abandon() override;
  [[nodiscard]] bool ready() const override { return ready_; }
  [[nodiscard]] std::vector<runtime::Topology> topologies() const override;
  [[nodiscard]] const std::vector<std::string>& failures() const override { return failures_; }

 private:
  runtime::Task<> run() override;
  runtime::Task<> drain();

  runtime::Task<> try_round();
  runtime::Task<> join();
  /// Returns whether it has queued polls.
  runtime::Task<bool> dispatch();
  runtime::Task<> take_census();
  /// Returns whether it has queued messages.
  runtime::Task<bool> send_alerts();
  runtime::Task<> report_silence();
  /// Gives up the services that are stuck, and returns whether any other has work.
  [[nodiscard]] bool enforce_patience();

  LaneEnvironment environment_;
  Observer& observer_;
  /// Apart, so that no slow write delays a call.
  store::Database own_;
  store::Database meters_;
  store::Database writers_;
  std::vector<std::unique_ptr<ServiceLane>> lanes_;
  std::shared_ptr<OutageNotifier> outage_notifier_ = std::make_shared<OutageNotifier>(environment_);

  bool started_ = false;
  bool joined_ = false;
  bool concluded_ = false;
  store::Value polls_due_by_;
  runtime::TimePoint confirmed_at_;
  runtime::TimePoint next_census_ = runtime::long_ago;
  runtime::TimePoint next_sweep_ = runtime::long_ago;
  std::set<std::string> given_up_;
  std::vector<std::string> failures_;
  std::atomic<bool> concluding_ = false;
  std::atomic<bool> ready_ = false;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace weir::lanes
