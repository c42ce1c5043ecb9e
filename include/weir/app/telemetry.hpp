#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "weir/app/console.hpp"
#include "weir/app/metrics.hpp"
#include "weir/app/progress.hpp"
#include "weir/lanes/observer.hpp"
#include "weir/model/json.hpp"
#include "weir/runtime/clock.hpp"

namespace weir::app {

/// Turns the lanes' events into log lines, metrics, and the terminal's live line.
class Telemetry final : public lanes::Observer {
 public:
  /// With `json`, each hit is also a line of JSON on standard output.
  Telemetry(Console& console, const runtime::Clock& clock, bool json);

  void source_started(const runtime::Circuit& circuit) override;
  void source_replied(std::string_view source, lanes::Reply reply, std::string_view error) override;
  void breaker_changed(const runtime::Circuit& circuit, runtime::BreakerState state) override;
  void records_settled(const runtime::Tally& tally) override;
  void dead_letter(std::string_view source, std::string_view stage, std::string_view error) override;
  void certificate_found(const model::LogEntry& entry, const model::Finding& finding) override;
  void finding_made(const model::Finding& finding) override;
  void queues_counted(const std::vector<store::Queue>& queues) override;
  void ct_progress(const std::vector<lanes::LogProgress>& logs, std::size_t bytes_held) override;
  void on_coverage_computed(const lanes::CoverageSummary& summary) override;
  void database_state(std::string_view error) override;
  void note(std::string_view message) override;
  void warn(std::string_view topic, std::string_view message) override;

  void actor_crashed(std::string_view actor, std::string_view error);
  /// After a reload: with the cause, or with nothing if it worked.
  void config_loaded(std::string_view error);
  /// For a service manager.
  [[nodiscard]] std::string status_line();
  /// Logs the totals of this run.
  void summarise();
  void copy_to(Scrape& scrape);

 private:
  struct Ration {
    runtime::TimePoint next_allowed;
    unsigned withheld = 0;
  };
  /// `details` go into the line of JSON, `gist` stands for the reasons on a terminal, and `place` says where it was.
  void announce(const model::Finding& finding, const model::OrderedJson& details, const std::string& gist,
                const std::string& place);

  Console& console_;
  const runtime::Clock& clock_;
  bool json_;
  Counters counters_;
  std::atomic<std::uint64_t> entries_ = 0;
  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> service_calls_ = 0;
  std::atomic<std::uint64_t> service_findings_ = 0;
  std::atomic<std::uint64_t> dead_letters_ = 0;
  std::atomic<bool> database_up_ = false;
  std::atomic<bool> database_down_ = false;

  std::mutex mutex_;
  std::vector<lanes::LogProgress> logs_;
  std::size_t bytes_held_ = 0;
  lanes::CoverageSummary coverage_;
  std::string progress_;
  std::string config_error_;
  std::vector<store::Queue> queues_;
  std::map<std::string, Ration, std::less<>> rations_;

  /// Only `ct_progress` uses these, and it is called from one strand.
  Progress reading_;
  runtime::TimePoint next_progress_log_;
};

}  // namespace weir::app
