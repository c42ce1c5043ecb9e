#include "weir/app/readings.hpp"

namespace weir::app {
namespace {

using runtime::Health;

constexpr Metric breaker_state{"breaker_state", "0 closed, 1 half-open, 2 open."};
constexpr Metric breaker_down{"breaker_down_seconds", "How long since the breaker was last closed; 0 while it is."};
constexpr Metric breaker_next_probe{"breaker_next_probe_seconds",
                                    "How long until an open breaker probes; 0 otherwise."};
constexpr Metric breaker_refused{"breaker_refused_total", "Calls that the breaker refused."};
constexpr Metric source_health{"source_health", "1 for the source's present health, and 0 for the others."};

constexpr Metric pipeline_messages{"pipeline_messages_total", "Records that have left a pipeline, by outcome."};
constexpr Metric stage_in_flight{"stage_in_flight", "Messages or records that a stage holds."};
constexpr Metric stage_demand{"stage_demand",
                              "Messages or records that are wanted of the producer, or that a stage would take."};
constexpr Metric stage_blocked{"stage_blocked_seconds_total",
                               "Time for which a stage could pass on, or take, no more."};
constexpr Metric stage_pacing{"stage_pacing_seconds_total", "Time for which a stage set its pipeline's pace."};
constexpr Metric stage_errors{"stage_errors_total", "Exceptions that a stage absorbed."};
constexpr Metric stage_latency{"stage_latency_seconds", "The time that a chunk, or an attempt at a batch, took."};
constexpr Metric batch_size{"batch_size_records", "Records in a batch."};
constexpr Metric batches{"batches_total", "Batches, by what closed them."};

constexpr Metric jobs{"jobs", "Jobs in the shared queue."};
constexpr Metric jobs_deferred{"jobs_deferred", "Queued jobs that wait for a quota to renew."};
constexpr Metric jobs_failing{"jobs_failing", "Queued jobs whose last call failed."};
constexpr Metric jobs_expired{"jobs_expired_total", "Look-ups for findings that never got their turn."};
constexpr Metric quota_used{"quota_used", "Paid calls in this day or month, by UTC."};
constexpr Metric quota_limit{"quota_limit", "The quota for a day or a month."};
constexpr Metric source_stopped{"source_stopped", "1 while a source is stopped because its key was refused."};

constexpr Metric stream_clients{"certstream_clients", "Connected certstream clients."};
constexpr Metric stream_messages{"certstream_messages_total",
                                 "Messages put on a stream, whatever its number of clients."};
constexpr Metric stream_missed{"certstream_missed_total",
                               "Messages that slow clients missed, summed over the clients."};
constexpr Metric stream_skipped{"certstream_skipped_entries_total",
                                "Log entries that came faster than they could be streamed."};

double seconds(runtime::Duration time) { return std::chrono::duration<double>{time}.count(); }

Labels with(Labels labels, const char* name, std::string_view value) {
  labels.emplace(name, value);
  return labels;
}

void read_stage(const runtime::Stage& stage, const Labels& labels, Scrape& scrape) {
  const runtime::StageMeter& meter = stage.meter;
  scrape.add(stage_blocked, labels, seconds(meter.blocked));
  scrape.add(stage_pacing, labels, seconds(meter.pacing));
  scrape.add(stage_in_flight, labels, static_cast<double>(meter.in_flight));
  scrape.add(stage_demand, labels, static_cast<double>(meter.demand));
  scrape.add(stage_errors, labels, static_cast<double>(meter.errors));
  if (stage.kind == runtime::StageKind::producer) return;
  scrape.add(stage_latency, labels, meter.latency, seconds(std::chrono::microseconds{1}));
  if (stage.kind != runtime::StageKind::batcher) return;
  scrape.add(batch_size, labels, meter.batch_sizes, 1);
  for (std::size_t i = 0; i < meter.triggers.size(); ++i) {
    scrape.add(batches, with(labels, "trigger", runtime::trigger_names.at(i)),
               static_cast<double>(meter.triggers.at(i)));
  }
}

}  // namespace

void read_circuit(const runtime::Circuit& circuit, runtime::TimePoint now, Scrape& scrape) {
  const runtime::CircuitStatus status = circuit.status();
  const Labels source{{"source", circuit.name()}};
  scrape.add(breaker_state, source, static_cast<double>(status.breaker.state));
  scrape.add(breaker_down, source, seconds(status.down_for(now)));
  scrape.add(breaker_next_probe, source, seconds(status.next_probe_in(now).value_or(runtime::Duration::zero())));
  scrape.add(breaker_refused, source, static_cast<double>(status.refused));
  for (const Health health : {Health::healthy, Health::down, Health::dead, Health::flapping, Health::disabled}) {
    scrape.add(source_health, with(source, "health", to_string(health)), status.health(now) == health ? 1 : 0);
  }
}

void read_pipeline(const runtime::Topology& topology, Scrape& scrape) {
  const Labels pipeline{{"pipeline", topology.name}};
  for (const runtime::Outcome outcome : runtime::all_outcomes) {
    scrape.add(pipeline_messages, with(pipeline, "outcome", to_string(outcome)),
               static_cast<double>(topology.settled[outcome]));
  }
  for (const runtime::Stage& stage : topology.stages) {
    // The CT lane applies its ceiling before the pipeline, so that stage would only ever read zero.
    if (stage.kind != runtime::StageKind::rate) read_stage(stage, with(pipeline, "stage", stage.name), scrape);
  }
}

void read_queue(const store::Queue& queue, Scrape& scrape) {
  const Labels source{{"source", queue.gate}};
  scrape.add(jobs, source, static_cast<double>(queue.jobs));
  scrape.add(jobs_deferred, source, static_cast<double>(queue.deferred));
  scrape.add(jobs_failing, source, static_cast<double>(queue.failing));
  scrape.add(jobs_expired, source, static_cast<double>(queue.expired));
  scrape.add(source_stopped, source, queue.meter.stopped() ? 1 : 0);
  const auto add_quota = [&](const char* period, std::int64_t used, std::optional<std::int64_t> limit) {
    if (!limit) return;
    scrape.add(quota_used, with(source, "period", period), static_cast<double>(used));
    scrape.add(quota_limit, with(source, "period", period), static_cast<double>(*limit));
  };
  add_quota("day", queue.meter.state().day_used, queue.meter.allowance().daily_quota);
  add_quota("month", queue.meter.state().month_used, queue.meter.allowance().monthly_quota);
}

void read_certstream(const web::Certstream& certstream, Scrape& scrape) {
  for (const web::StreamCounts& counts : certstream.counts()) {
    const Labels stream{{"stream", counts.name}};
    scrape.add(stream_clients, stream, static_cast<double>(counts.clients));
    scrape.add(stream_messages, stream, static_cast<double>(counts.messages));
    scrape.add(stream_missed, stream, static_cast<double>(counts.missed));
  }
  scrape.add(stream_skipped, {}, static_cast<double>(certstream.entries_skipped()));
}

}  // namespace weir::app
