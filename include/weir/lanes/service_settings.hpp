#pragma once

#include <string>

#include "weir/runtime/pipeline_settings.hpp"

namespace weir::lanes {

[[nodiscard]] inline runtime::PipelineSettings make_default_pipeline_settings(const std::string& name) {
  return {.name = name,
          .concurrency = 2,
          .min_demand = 1,
          .max_demand = 4,
          .batchers = {{.name = "enrich", .batch_size = 8, .batch_timeout = std::chrono::milliseconds{20}}},
          // A response may be a hundred times the size of the last.
          .in_place_below = {}};
}

}  // namespace weir::lanes
