#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/model/finding.hpp"
#include "weir/model/job.hpp"
#include "weir/runtime/circuit.hpp"
#include "weir/runtime/outcome.hpp"
#include "weir/store/meters.hpp"

namespace weir::lanes {

using model::Reply;

struct LogProgress {
  std::string name;
  std::uint64_t lag = 0;
  std::uint64_t unverified = 0;
  /// Seconds since 1970, or 0 before the first.
  std::int64_t last_head_at = 0;
  bool failing = false;
};

struct CoverageSummary {
  bool is_complete = false;
  /// By the `kind` that `weir coverage` shows.
  std::map<std::string, std::size_t> gap_counts;
};

/// Hears what the lanes do, from any thread. Each event is reported here once, and becomes a log line and a metric.
class Observer {
 public:
  virtual ~Observer() = default;

  /// With the state that it has inherited.
  virtual void source_started(const runtime::Circuit& circuit) = 0;
  virtual void source_replied(std::string_view source, Reply reply, std::string_view error) = 0;
  virtual void breaker_changed(const runtime::Circuit& circuit, runtime::BreakerState state) = 0;

  virtual void records_settled(const runtime::Tally& tally) = 0;
  virtual void dead_letter(std::string_view source, std::string_view stage, std::string_view error) = 0;

  virtual void certificate_found(const model::LogEntry& entry, const model::Finding& finding) = 0;
  /// Any new finding but a log entry's.
  virtual void finding_made(const model::Finding& finding) = 0;
  /// Those of this daemon's services, every second or so.
  virtual void queues_counted(const std::vector<store::Queue>& queues) = 0;
  /// Every log that this daemon reads, a few times a second, from one strand.
  virtual void ct_progress(const std::vector<LogProgress>& logs, std::size_t bytes_held) = 0;
  /// Gets an incomplete summary if coverage could not be read.
  virtual void on_coverage_computed(const CoverageSummary& summary) = 0;
  /// With the cause, or with nothing once it works.
  virtual void database_state(std::string_view error) = 0;

  virtual void note(std::string_view message) = 0;
  /// Repeats under one topic are rationed.
  virtual void warn(std::string_view topic, std::string_view message) = 0;
};

}  // namespace weir::lanes
