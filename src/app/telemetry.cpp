#include "weir/app/telemetry.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <span>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/config.hpp"
#include "weir/app/readings.hpp"
#include "weir/app/table.hpp"
#include "weir/model/finding.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/output.hpp"
#include "weir/model/source_names.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

using namespace std::chrono_literals;
using model::reply_names;
using runtime::BreakerState;
using Level = Console::Level;

constexpr Metric build_info{"build_info", "The version of weir, as a label."};
constexpr Metric breaker_transitions{"breaker_transitions_total", "Changes of a breaker's state."};
constexpr Metric source_replies{"source_replies_total", "HTTP attempts, by what came of them."};
constexpr Metric dead_letters{"dead_letters_total", "Records that failed for good."};
constexpr Metric findings{"findings_total", "New findings."};
constexpr Metric ct_lag{"ct_lag_entries", "Entries under a log's signed head that have not been read."};
constexpr Metric ct_unverified{"ct_unverified_entries", "Entries that were read but have not matched a signed head."};
constexpr Metric ct_last_head{"ct_last_head_timestamp_seconds", "When the log last gave this daemon a valid head."};
constexpr Metric ct_logs{"ct_logs", "Logs that this daemon reads."};
constexpr Metric ct_held{"ct_held_bytes", "The part of the byte budget that is in use."};
constexpr Metric coverage_complete{"coverage_complete", "1 if weir coverage says that it is complete."};
constexpr Metric coverage_gaps{"coverage_gaps", "What weir coverage lists as missing, by kind."};
constexpr Metric database_up{"database_up", "1 if the last attempt to commit succeeded."};
constexpr Metric config_ok{"config_loaded", "0 if the last reload was refused."};
constexpr Metric actor_restarts{"actor_restarts_total", "Restarts of an actor after an exception."};
constexpr Metric lines_dropped{"output_lines_dropped_total", "Lines not written because their reader had stalled."};

constexpr auto warning_interval = 1min;
constexpr auto progress_log_interval = 1min;

Labels of_source(std::string_view source, Labels more = {}) {
  more.emplace("source", source);
  return more;
}

bool is_log(std::string_view source) { return source.starts_with(model::log_prefix); }

std::string why_open(const runtime::CircuitStatus& status, runtime::TimePoint now) {
  if (status.breaker.disabled) return "disabled by an operator";
  const auto wait = std::chrono::ceil<std::chrono::seconds>(status.next_probe_in(now).value_or(0s));
  return fmt::format("{}; next probe in {}", status.last_error, wait);
}

}  // namespace

Telemetry::Telemetry(Console& console, const runtime::Clock& clock, bool json)
    : console_{console}, clock_{clock}, json_{json}, next_progress_log_{clock.now() + 10s} {
  counters_.add(actor_restarts, {}, 0);
  for (const char* kind : model::finding_kinds) counters_.add(findings, {{"kind", kind}}, 0);
}

void Telemetry::source_started(const runtime::Circuit& circuit) {
  const std::string& source = circuit.name();
  counters_.add(dead_letters, of_source(source, {{"stage", "decode"}}), 0);
  for (const BreakerState state : {BreakerState::closed, BreakerState::half_open, BreakerState::open}) {
    counters_.add(breaker_transitions, of_source(source, {{"to", std::string{to_string(state)}}}), 0);
  }
  // A log has no key or quota, and takes no input.
  for (const char* reply : std::span{reply_names}.first(is_log(source) ? 3 : reply_names.size())) {
    counters_.add(source_replies, of_source(source, {{"reply", reply}}), 0);
  }
  if (const runtime::CircuitStatus status = circuit.status(); status.breaker.state != BreakerState::closed) {
    console_.log(Level::warning,
                 fmt::format("{}: breaker still open from the last run: {}", source, why_open(status, clock_.now())));
  }
}

void Telemetry::source_replied(std::string_view source, lanes::Reply reply, std::string_view error) {
  counters_.add(source_replies, of_source(source, {{"reply", reply_names.at(static_cast<std::size_t>(reply))}}));
  if (!is_log(source)) ++service_calls_;
  if (reply == lanes::Reply::outage) warn(source, error);
}

void Telemetry::breaker_changed(const runtime::Circuit& circuit, BreakerState state) {
  counters_.add(breaker_transitions, of_source(circuit.name(), {{"to", std::string{to_string(state)}}}));
  const std::string line = fmt::format("{}: breaker {}", circuit.name(), to_string(state));
  if (state != BreakerState::open) return note(line);
  console_.log(Level::warning, line + ": " + why_open(circuit.status(), clock_.now()));
}

void Telemetry::records_settled(const runtime::Tally& tally) {
  entries_ += tally.total() - tally[runtime::Outcome::handed_back];
}

void Telemetry::dead_letter(std::string_view source, std::string_view stage, std::string_view error) {
  ++dead_letters_;
  counters_.add(dead_letters, of_source(source, {{"stage", std::string{stage}}}));
  warn(fmt::format("dead letter from {}", source), fmt::format("{}: {}; see weir dlq list", stage, error));
}

void Telemetry::certificate_found(const model::LogEntry& entry, const model::Finding& finding) {
  ++hits_;
  const model::Certificate& certificate = entry.certificate;
  announce(finding,
           {{"tbs_sha256", model::to_hex(model::view(certificate.tbs_sha256))},
            {"issuer", certificate.issuer},
            {"names", certificate.names},
            {"log", entry.log_name},
            {"index", entry.index}},
           finding.kind == "certificate" ? certificate.issuer : "",
           fmt::format(" in {} at index {}", entry.log_name, entry.index));
}

void Telemetry::finding_made(const model::Finding& finding) {
  ++service_findings_;
  announce(finding, model::OrderedJson::object(), "", "");
}

void Telemetry::announce(const model::Finding& finding, const model::OrderedJson& details, const std::string& gist,
                         const std::string& place) {
  counters_.add(findings, {{"kind", finding.kind}});
  const std::string reasons = fmt::to_string(fmt::join(finding.reasons, "; "));
  if (json_) {
    model::OrderedJson line{
        {"kind", finding.kind}, {"subject", finding.subject}, {"score", finding.score}, {"reasons", finding.reasons}};
    line.update(details);
    console_.print(model::to_json_line(line));
  } else if (console_.interactive()) {
    console_.print(fmt::format("{:%H:%M:%S} \x1b[1m{}\x1b[0m  {}  \x1b[2m{} {}{}\x1b[0m",
                               fmt::gmtime(std::time(nullptr)), model::printable(finding.subject),
                               model::printable(gist.empty() ? reasons : gist), finding.kind, finding.score, place));
  } else {
    const std::string issuer =
        details.contains("issuer") ? ", issued by " + details.at("issuer").get<std::string>() : "";
    note(fmt::format("{} for {}{}{}, score {}: {}", finding.kind, finding.subject, place, issuer, finding.score,
                     reasons));
  }
}

void Telemetry::queues_counted(const std::vector<store::Queue>& queues) {
  const std::scoped_lock lock{mutex_};
  queues_ = queues;
}

void Telemetry::ct_progress(const std::vector<lanes::LogProgress>& logs, std::size_t bytes_held) {
  const runtime::TimePoint now = clock_.now();
  const std::string line = fmt::format("{}{} | {}", database_down_ ? "NO DATABASE | " : "",
                                       reading_.describe(logs, entries_, now), count_of(hits_, "hit", "hits"));
  {
    const std::scoped_lock lock{mutex_};
    logs_ = logs;
    bytes_held_ = bytes_held;
    progress_ = line;
  }
  if (console_.interactive()) return console_.show_live(line);
  if (now < next_progress_log_) return;
  next_progress_log_ = now + progress_log_interval;
  note(line);
}

void Telemetry::on_coverage_computed(const lanes::CoverageSummary& summary) {
  const std::scoped_lock lock{mutex_};
  coverage_ = summary;
}

void Telemetry::database_state(std::string_view error) {
  database_up_ = error.empty();
  const bool was_down = database_down_.exchange(!error.empty());
  if (!error.empty())
    return warn(
        "database",
        fmt::format("{}; nothing is fetched meanwhile. If this lasts, check the server and database.url", error));
  if (was_down) note("database: available again");
}

void Telemetry::note(std::string_view message) { console_.log(Level::info, message); }

void Telemetry::warn(std::string_view topic, std::string_view message) {
  const runtime::TimePoint now = clock_.now();
  const std::scoped_lock lock{mutex_};
  Ration& ration = rations_.try_emplace(std::string{topic}, Ration{.next_allowed = now}).first->second;
  if (now < ration.next_allowed) {
    ++ration.withheld;
    return;
  }
  const unsigned withheld = std::exchange(ration, {.next_allowed = now + warning_interval}).withheld;
  console_.log(Level::warning, fmt::format("{}: {}{}", topic, message,
                                           withheld > 0 ? fmt::format(" ({} more since the last)", withheld) : ""));
  std::erase_if(rations_, [now](const auto& old) { return old.second.next_allowed + 10 * warning_interval < now; });
}

void Telemetry::actor_crashed(std::string_view actor, std::string_view error) {
  counters_.add(actor_restarts, {});
  console_.log(Level::error, fmt::format("{}: restarting after an exception: {}", actor, error));
}

void Telemetry::config_loaded(std::string_view error) {
  const std::scoped_lock lock{mutex_};
  config_error_ = error;
  if (!error.empty())
    return console_.log(Level::error, fmt::format("reload refused; the old settings stay: {}", error));
  note("reloaded the config");
  // The new lanes may not report all that the old ones did.
  logs_.clear();
  queues_.clear();
  coverage_ = {};
  progress_.clear();
}

std::string Telemetry::status_line() {
  const std::scoped_lock lock{mutex_};
  std::string line = progress_;
  if (line.empty()) {
    line = fmt::format("{}{} to services | {}", database_down_ ? "NO DATABASE | " : "",
                       count_of(service_calls_, "call", "calls"), count_of(service_findings_, "finding", "findings"));
  }
  return config_error_.empty() ? line : fmt::format("{} | RELOAD REFUSED: {}", line, config_error_);
}

void Telemetry::summarise() {
  console_.show_live({});
  if (service_calls_ > 0) {
    note(fmt::format("made {} to services: {}", count_of(service_calls_, "call", "calls"),
                     count_of(service_findings_, "finding", "findings")));
  }
  note(fmt::format("read {}: {}, {}", count_of(entries_, "entry", "entries"), count_of(hits_, "hit", "hits"),
                   count_of(dead_letters_, "dead letter", "dead letters")));
}

void Telemetry::copy_to(Scrape& scrape) {
  counters_.copy_to(scrape);
  scrape.add(build_info, {{"version", version()}}, 1);
  scrape.add(database_up, {}, database_up_ ? 1 : 0);
  scrape.add(lines_dropped, {}, static_cast<double>(console_.lines_dropped()));
  const std::scoped_lock lock{mutex_};
  for (const store::Queue& queue : queues_) read_queue(queue, scrape);
  scrape.add(config_ok, {}, config_error_.empty() ? 1 : 0);
  scrape.add(ct_logs, {}, static_cast<double>(logs_.size()));
  scrape.add(coverage_complete, {}, coverage_.is_complete && !database_down_ ? 1 : 0);
  for (const auto& [kind, count] : coverage_.gap_counts)
    scrape.add(coverage_gaps, {{"kind", kind}}, static_cast<double>(count));
  scrape.add(ct_held, {}, static_cast<double>(bytes_held_));
  for (const lanes::LogProgress& log : logs_) {
    scrape.add(ct_lag, {{"log", log.name}}, static_cast<double>(log.lag));
    scrape.add(ct_last_head, {{"log", log.name}}, static_cast<double>(log.last_head_at));
    scrape.add(ct_unverified, {{"log", log.name}}, static_cast<double>(log.unverified));
  }
}

}  // namespace weir::app
