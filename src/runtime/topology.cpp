#include "weir/runtime/topology.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "weir/runtime/detail/gauges.hpp"

namespace weir::runtime {

const Stage& Topology::pace_setter(const Topology& earlier) const {
  return *std::ranges::max_element(stages, {}, [&](const Stage& stage) {
    const auto before = std::ranges::find(earlier.stages, stage.name, &Stage::name);
    return stage.meter.pacing - (before == earlier.stages.end() ? Duration::zero() : before->meter.pacing);
  });
}

namespace detail {

Gauges::Gauges(const PipelineSettings& settings, TimePoint now)
    : topology_{.name = settings.name,
                .stages = {{.kind = StageKind::producer, .name = "producer"},
                           {.kind = StageKind::rate, .name = "rate"},
                           {.kind = StageKind::processors, .name = "processors", .concurrency = settings.concurrency}}},
      accounted_until_{now} {
  std::vector<BatcherSettings> batchers = settings.batchers;
  batchers.push_back(dead_letter_batcher());
  for (const BatcherSettings& batcher : batchers) {
    topology_.stages.push_back({.kind = StageKind::batcher, .name = batcher.name, .concurrency = batcher.concurrency});
  }
  blocked_.resize(topology_.stages.size());
}

Gauges::Reading Gauges::blank_reading() const {
  return {.meters = std::vector<StageMeter>(blocked_.size()), .blocked = blocked_};
}

void Gauges::publish(const Reading& reading, TimePoint now) {
  const std::scoped_lock lock{mutex_};
  account_for_time(now);
  for (std::size_t i = 0; i < topology_.stages.size(); ++i) {
    StageMeter& meter = topology_.stages[i].meter;
    const auto times = std::pair{meter.blocked, meter.pacing};
    meter = reading.meters[i];
    std::tie(meter.blocked, meter.pacing) = times;
  }
  blocked_ = reading.blocked;
  pace_setter_ = reading.pace_setter;
  topology_.received = reading.received;
  topology_.settled = reading.settled;
}

Topology Gauges::read(TimePoint now) {
  const std::scoped_lock lock{mutex_};
  account_for_time(now);
  return topology_;
}

void Gauges::account_for_time(TimePoint now) {
  if (now <= accounted_until_) return;
  const Duration elapsed = now - std::exchange(accounted_until_, now);
  for (std::size_t i = 0; i < blocked_.size(); ++i) {
    if (blocked_[i]) topology_.stages[i].meter.blocked += elapsed;
  }
  topology_.stages[pace_setter_].meter.pacing += elapsed;
}

}  // namespace detail
}  // namespace weir::runtime
