#pragma once

#include <deque>
#include <string>

#include "weir/runtime/topology.hpp"
#include "weir/store/reports.hpp"

namespace weir::lanes {

/// Follows a pipeline's topology over the last few seconds, and says what holds it back.
class PaceWatch {
 public:
  /// What the producer is waiting for, which only its lane can know.
  struct Wait {
    std::string stage;
    std::string reason;
  };

  /// The lane's state, as `weir status` shows it.
  [[nodiscard]] store::Report observe(runtime::Topology topology, const Wait& producer, runtime::TimePoint now);

 private:
  struct Sample {
    runtime::TimePoint at;
    runtime::Topology topology;
  };

  std::deque<Sample> samples_;
};

}  // namespace weir::lanes
