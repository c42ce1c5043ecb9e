#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "weir/runtime/outcome.hpp"
#include "weir/runtime/time.hpp"

namespace weir::runtime {

/// Why a batch was closed.
enum class Trigger : std::uint8_t { size, timeout, flush };
inline constexpr std::array trigger_names{"size", "timeout", "flush"};

/// Counts whole numbers in buckets whose upper bounds are 1, 4, 16 and so on. The last bucket has none.
struct Histogram {
  static constexpr std::size_t bounded_buckets = 14;
  static constexpr std::uint64_t bound(std::size_t bucket) { return std::uint64_t{1} << (2 * bucket); }

  void add(std::uint64_t value) {
    std::size_t bucket = 0;
    while (bucket < bounded_buckets && value > bound(bucket)) ++bucket;
    ++counts.at(bucket);
    sum += value;
  }

  void add(Duration time) { add(static_cast<std::uint64_t>(time / std::chrono::microseconds{1})); }

  std::array<std::uint64_t, bounded_buckets + 1> counts{};
  std::uint64_t sum = 0;
};

/// The producer and the processors count messages; batchers count records. Times and histograms only grow.
struct StageMeter {
  /// Held by the stage now.
  std::size_t in_flight = 0;
  /// How many more it would take now.
  std::size_t demand = 0;
  /// With work that it could not pass on, or no demand to produce for.
  Duration blocked{};
  /// As the stage that sets the pipeline's pace.
  Duration pacing{};
  /// Exceptions that it absorbed.
  std::uint64_t errors = 0;
  /// In microseconds, for each chunk or attempt at a batch.
  Histogram latency;
  Histogram batch_sizes;
  std::array<std::uint64_t, trigger_names.size()> triggers{};
};

enum class StageKind : std::uint8_t { producer, rate, processors, batcher };

struct Stage {
  StageKind kind = StageKind::producer;
  std::string name;
  std::size_t concurrency = 1;
  StageMeter meter;
};

/// A running pipeline at one moment: the producer, the rate ceiling, the processors, each batcher, the dead letters.
struct Topology {
  std::string name;
  std::vector<Stage> stages;
  /// Records, in all. Those that are not yet `settled` are in flight.
  std::uint64_t received = 0;
  Tally settled;

  /// The stage that has set the pace for longest since `earlier`, which may be empty.
  [[nodiscard]] const Stage& pace_setter(const Topology& earlier) const;
};

}  // namespace weir::runtime
