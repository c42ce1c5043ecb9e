#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "weir/lanes/caller.hpp"
#include "weir/lanes/pace_watch.hpp"
#include "weir/store/meters.hpp"

namespace weir::lanes {

/// One service: its pipeline, and a caller for each of its gates. Use it from its dispatcher's strand.
class ServiceLane {
 public:
  /// `changed` is notified when a response has been settled or a part has finished.
  ServiceLane(const LaneEnvironment& environment, const sources::Service& service,
              const runtime::PipelineSettings& settings, store::Database& meters, store::Database& writers,
              runtime::Signal changed);

  [[nodiscard]] const sources::Service& service() const { return service_; }
  /// Any thread may read its topology, or abandon it.
  [[nodiscard]] ServicePipeline& pipeline() { return pipeline_; }

  void start();
  /// Starts the gate's caller if this is its first job.
  void nudge(const std::string& gate);
  /// Stops the callers, and then the pipeline. Call it until it returns true.
  [[nodiscard]] bool drain();

  /// Takes the latest state of all queues, tells the operator of new holds, and returns the lane's report.
  [[nodiscard]] store::Report observe(const std::vector<store::Queue>& queues, runtime::TimePoint now);

  // As of the last `observe`.
  /// It has jobs that do not wait for quota.
  [[nodiscard]] bool has_work() const { return pending_ > 0; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  /// Why it is not calling, if that is the source's doing.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }
  /// Its breaker is not closed, or its key was refused.
  [[nodiscard]] bool down() const { return down_; }
  /// The gates that have work and no answer since they got into trouble, or whose polls wait for quota, each with why.
  /// Not those that an operator stopped.
  [[nodiscard]] const std::map<std::string, std::string>& silences() const { return silences_; }
  /// When it last settled a response, waited for its own rate ceiling, or had nothing to do.
  [[nodiscard]] runtime::TimePoint progress_at() const { return progress_at_; }

 private:
  struct Progress {
    std::int64_t answers = -1;
    runtime::TimePoint at;
  };

  void settled();
  /// Returns why paid calls wait, if they do.
  std::string observe_queues(const std::vector<store::Queue>& queues);
  void observe_silence(const store::Queue& queue, runtime::TimePoint now);
  [[nodiscard]] std::vector<std::shared_ptr<Caller>> callers();
  /// Null until the gate has had a job that is ready.
  [[nodiscard]] std::shared_ptr<Caller> caller_at(const std::string& gate);

  const LaneEnvironment& environment_;
  const sources::Service& service_;
  store::Database& meters_;
  runtime::Signal changed_;
  ServicePipeline pipeline_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Caller>> callers_;

  PaceWatch pace_;
  std::map<std::string, std::string> holds_;
  std::int64_t pending_ = 0;
  bool stopped_ = false;
  bool down_ = false;
  std::map<std::string, Progress> gate_progress_;
  std::map<std::string, std::string> silences_;
  std::string trouble_;
  std::atomic<runtime::TimePoint> progress_at_;
};

}  // namespace weir::lanes
