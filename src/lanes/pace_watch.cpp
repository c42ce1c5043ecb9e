#include "weir/lanes/pace_watch.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <nlohmann/json.hpp>

namespace weir::lanes {

using namespace std::chrono_literals;

store::Report PaceWatch::observe(runtime::Topology topology, const Wait& producer, runtime::TimePoint now) {
  samples_.push_back({.at = now, .topology = std::move(topology)});
  while (samples_.size() > 2 && now - samples_[1].at >= 5s) samples_.pop_front();
  const runtime::Topology& before = samples_.front().topology;
  const runtime::Topology& after = samples_.back().topology;
  const runtime::Duration span = std::max<runtime::Duration>(now - samples_.front().at, 1ms);

  const runtime::Stage& setter = after.pace_setter(before);
  const std::array<std::string, 4> reasons{producer.reason, "the rate ceiling is reached",
                                           "they need more CPU or concurrency", "the database's writes take this long"};
  const auto per_second = [span](std::uint64_t count) {
    const double rate = static_cast<double>(count) / std::chrono::duration<double>{span}.count();
    return rate < 10 ? store::Report(std::round(10 * rate) / 10) : store::Report(std::llround(rate));
  };
  const std::array kinds{"producer", "rate", "processors", "batcher"};
  store::Report stages = store::Report::array();
  for (std::size_t i = 0; i < after.stages.size(); ++i) {
    const runtime::Stage& stage = after.stages[i];
    if (stage.kind == runtime::StageKind::rate) continue;
    const std::uint64_t records = stage.kind == runtime::StageKind::batcher
                                      ? stage.meter.batch_sizes.sum - before.stages[i].meter.batch_sizes.sum
                                      : after.received - before.received;
    stages.push_back(
        {{"stage", stage.name},
         {"kind", kinds.at(static_cast<std::size_t>(stage.kind))},
         {"concurrency", stage.concurrency},
         {"per_second", per_second(records)},
         {"in_flight", stage.meter.in_flight},
         {"demand", stage.meter.demand},
         {"blocked_percent",
          std::min<std::int64_t>(100 * (stage.meter.blocked - before.stages[i].meter.blocked) / span, 100)}});
  }
  return {{"pace_set_by", setter.kind == runtime::StageKind::producer ? producer.stage : setter.name},
          {"reason", reasons.at(static_cast<std::size_t>(setter.kind))},
          {"per_second", per_second(after.settled.total() - before.settled.total())},
          {"stages", stages}};
}

}  // namespace weir::lanes
