#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "weir/runtime/pipeline_settings.hpp"
#include "weir/runtime/topology.hpp"

namespace weir::runtime::detail {

/// Positions in `Topology::stages`.
enum StagePosition : std::uint8_t { producer_stage, rate_stage, processor_stage, first_batch_stage };

/// A pipeline's topology as other threads see it. Nothing changes between two of the pipeline's steps, so the time
/// between them goes to the stages that the earlier one found blocked or setting the pace.
class Gauges {
 public:
  struct Reading {
    std::vector<StageMeter> meters;
    std::vector<bool> blocked;
    std::size_t pace_setter = producer_stage;
    std::uint64_t received = 0;
    Tally settled;
  };

  Gauges(const PipelineSettings& settings, TimePoint now);

  [[nodiscard]] Reading blank_reading() const;
  void publish(const Reading& reading, TimePoint now);
  [[nodiscard]] Topology read(TimePoint now);

 private:
  void account_for_time(TimePoint now);

  std::mutex mutex_;
  Topology topology_;
  std::vector<bool> blocked_;
  std::size_t pace_setter_ = producer_stage;
  TimePoint accounted_until_;
};

}  // namespace weir::runtime::detail
