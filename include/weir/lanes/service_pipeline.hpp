#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "weir/lanes/lane.hpp"
#include "weir/lanes/recording.hpp"
#include "weir/runtime/mailbox.hpp"
#include "weir/runtime/pipeline.hpp"

namespace weir::lanes {

/// Reads and writes one service's responses. Its arguments must outlive its run. Safe to use from any thread.
class ServicePipeline {
 public:
  /// `settled` is called on the pipeline's strand whenever a response has left it.
  ServicePipeline(const LaneEnvironment& environment, const sources::Service& service,
                  const runtime::PipelineSettings& settings, store::Database& database, std::function<void()> settled);

  /// While this is false, no call should be made.
  [[nodiscard]] bool has_room() const { return unsettled_ < capacity_; }
  /// Once it is draining it takes nothing, and the job is asked again later.
  void offer(Fetched fetched);

  [[nodiscard]] runtime::Actor& actor();
  [[nodiscard]] runtime::Topology topology() const;
  void abandon();

 private:
  using Batch = runtime::Batch<Fetched>;

  void process(Fetched& fetched, runtime::Router<Fetched>& router) const;
  runtime::Task<> write(Batch& batch);
  runtime::Task<> bury(Batch& batch);

  const sources::Service& service_;
  store::Database& database_;
  Observer& observer_;
  model::Enricher enrich_;
  const model::TrustSettings& trust_;
  std::size_t capacity_;
  std::atomic<std::size_t> unsettled_ = 0;
  runtime::Mailbox<Fetched> mailbox_{SIZE_MAX};
  std::shared_ptr<runtime::Pipeline<Fetched>> pipeline_;
};

}  // namespace weir::lanes
