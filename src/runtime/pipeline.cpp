#include <algorithm>
#include <stdexcept>

#include "weir/runtime/pipeline_settings.hpp"
#include "weir/runtime/rejected.hpp"

namespace weir::runtime {
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument{message};
}

}  // namespace

PipelineSettings validated(PipelineSettings settings) {
  require(settings.concurrency > 0, "concurrency must be at least 1");
  require(settings.min_demand < settings.max_demand, "min_demand must be less than max_demand");
  if (settings.rate) validate(*settings.rate);
  for (const BatcherSettings& batcher : settings.batchers) {
    require(std::min(batcher.retry.first_pause, batcher.retry.longest_pause) > Duration::zero(),
            "retries need a pause");
    require(batcher.concurrency > 0, "a batcher's concurrency must be at least 1");
    require(batcher.batch_size > 0 && batcher.max_open_batches > 0,
            "batch_size and max_open_batches must be at least 1");
  }
  return settings;
}

std::size_t records_in_flight_bound(const PipelineSettings& settings, std::size_t weight) {
  // Each worker has one batch in hand and one waiting, beside those that are open.
  const auto held_by = [](const BatcherSettings& batcher) {
    return (2 * batcher.concurrency + batcher.max_open_batches) * batcher.batch_size;
  };
  // A processor may deliver one last chunk after a batcher has filled, then tops itself up, and as many messages
  // again may wait for its partition.
  const std::size_t per_processor = 3 * settings.max_demand - settings.min_demand;
  std::size_t bound = settings.concurrency * per_processor * weight + held_by(dead_letter_batcher());
  for (const BatcherSettings& batcher : settings.batchers) bound += held_by(batcher);
  return bound;
}

BatcherSettings dead_letter_batcher() {
  return {.name = "dead_letters",
          .concurrency = 1,
          .batch_size = 50,
          .batch_timeout = Duration::zero(),
          .max_open_batches = 1};
}

bool is_rejection(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Rejected&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace weir::runtime
