#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "weir/runtime/rate_limiter.hpp"
#include "weir/runtime/restart_limit.hpp"
#include "weir/runtime/retry.hpp"

namespace weir::runtime {

struct BatcherSettings {
  std::string name;
  /// Batches handled at once.
  std::size_t concurrency = 1;
  /// A batch passes it only if one record alone does.
  std::size_t batch_size = 100;
  /// Counted from a batch's first record.
  Duration batch_timeout = std::chrono::seconds{1};
  /// There is one for each key and partition. Past this many, the oldest is flushed.
  std::size_t max_open_batches = 16;
  /// For a handler that throws. With `max_attempts`, the records of a batch that has used them up are dead letters.
  RetryPolicy retry;
  /// If false, its waiting batches never stop the processors, and the producer must bound what it has in flight.
  bool applies_backpressure = true;
};

struct PipelineSettings {
  std::string name;
  /// Processors.
  std::size_t concurrency = 2;
  /// A processor holds up to `max_demand` messages, and asks for more when it is down to `min_demand`.
  std::size_t min_demand = 5;
  std::size_t max_demand = 10;
  /// A ceiling on the messages taken from the producer.
  std::optional<Rate> rate;
  std::vector<BatcherSettings> batchers;
  /// While chunks or batches keep taking less than this, they run on the pipeline's own strand and not on the pool.
  /// Set it to zero if a handler that is usually quick may block its thread.
  Duration in_place_below = std::chrono::microseconds{20};
  /// For a producer that throws. Past the limit, the pipeline drains and fails.
  RestartPolicy restart{.max_restarts = 3};
};

/// Throws `std::invalid_argument` naming the first setting that cannot work.
[[nodiscard]] PipelineSettings validated(PipelineSettings settings);

/// The most records that stalled batch handlers can pin, if the producer keeps to its demand, no message stands
/// for more than `weight` of them, and every batcher applies backpressure.
[[nodiscard]] std::size_t records_in_flight_bound(const PipelineSettings& settings, std::size_t weight = 1);

/// The batcher that every pipeline has for its dead letters.
[[nodiscard]] BatcherSettings dead_letter_batcher();

}  // namespace weir::runtime
