#include "weir/lanes/service_lane.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace weir::lanes {

ServiceLane::ServiceLane(const LaneEnvironment& environment, const sources::Service& service,
                         const runtime::PipelineSettings& settings, store::Database& meters, store::Database& writers,
                         runtime::Signal changed)
    : environment_{environment},
      service_{service},
      meters_{meters},
      changed_{std::move(changed)},
      pipeline_{environment, service, settings, writers, [this] { settled(); }},
      progress_at_{environment.context.clock->now()} {}

void ServiceLane::start() {
  pipeline_.actor().start([changed = changed_] { changed.notify(); });
}

void ServiceLane::settled() {
  progress_at_ = environment_.context.clock->now();
  for (const auto& caller : callers()) caller->nudge();
  changed_.notify();
}

std::vector<std::shared_ptr<Caller>> ServiceLane::callers() {
  const std::scoped_lock lock{mutex_};
  std::vector<std::shared_ptr<Caller>> all;
  all.reserve(callers_.size());
  for (const auto& [gate, caller] : callers_) all.push_back(caller);
  return all;
}

std::shared_ptr<Caller> ServiceLane::caller_at(const std::string& gate) {
  const std::scoped_lock lock{mutex_};
  const auto found = callers_.find(gate);
  return found == callers_.end() ? nullptr : found->second;
}

void ServiceLane::nudge(const std::string& gate) {
  const std::scoped_lock lock{mutex_};
  std::shared_ptr<Caller>& caller = callers_[gate];
  if (caller) return caller->nudge();
  caller = std::make_shared<Caller>(environment_, service_, gate, meters_, pipeline_);
  caller->start([changed = changed_] { changed.notify(); });
}

bool ServiceLane::drain() {
  const std::vector<std::shared_ptr<Caller>> all = callers();
  for (const auto& caller : all) caller->request_stop();
  if (std::ranges::all_of(all, &Caller::finished)) pipeline_.actor().request_stop();
  return pipeline_.actor().finished() && std::ranges::all_of(all, &Caller::finished);
}

std::string ServiceLane::observe_queues(const std::vector<store::Queue>& queues) {
  pending_ = 0;
  stopped_ = false;
  trouble_.clear();
  std::string quota;
  for (const store::Queue& queue : queues) {
    if (queue.source() != service_.name()) continue;
    const std::string hold = queue.hold();
    pending_ += queue.jobs - queue.deferred;
    stopped_ = stopped_ || queue.meter.stopped();
    if (queue.jobs > queue.deferred && queue.failing > 0) trouble_ = queue.last_error;
    if (!hold.empty()) (queue.meter.stopped() || queue.meter.paused() ? trouble_ : quota) = hold;
    if (std::exchange(holds_[queue.gate], hold) != hold && !hold.empty()) {
      environment_.observer->warn(queue.meter.paused() ? queue.gate + " pace" : queue.gate + " calls", hold);
    }
  }
  return quota;
}

void ServiceLane::observe_silence(const store::Queue& queue, runtime::TimePoint now) {
  const std::shared_ptr<Caller> caller = caller_at(queue.gate);
  const runtime::CircuitStatus status = caller ? caller->circuit().status() : runtime::CircuitStatus{};
  // An old directory serves while a new one is fetched, so that job alone holds nothing up.
  const bool fetches_directory = queue.gate == service_.name() && service_.directory();
  const bool idle = queue.jobs - queue.deferred <= (fetches_directory ? 1 : 0);
  Progress& progress = gate_progress_[queue.gate];
  const std::int64_t answers = queue.meter.state().answers;
  // A pause or a stop that runs out is no recovery.
  if (answers != progress.answers || idle || status.breaker.disabled || (caller && caller->keeping_pace())) {
    progress = {.answers = answers, .at = now};
    silences_.erase(queue.gate);
  }
  // Answers to free calls do not make up for polls that wait for quota.
  const bool starved = queue.deferred_polls > 0;
  if ((idle && !starved) || status.breaker.disabled) return;
  if (starved || queue.meter.stopped()) {
    silences_[queue.gate] = queue.hold();
  } else if (status.breaker.state != runtime::BreakerState::closed) {
    silences_[queue.gate] = status.last_error;
  } else if (now > progress.at + std::chrono::minutes{1} && (queue.meter.paused() || queue.failing > 0)) {
    silences_[queue.gate] = queue.meter.paused() ? queue.hold() : queue.last_error;
  }
}

store::Report ServiceLane::observe(const std::vector<store::Queue>& queues, runtime::TimePoint now) {
  const std::string quota = observe_queues(queues);
  for (const store::Queue& queue : queues) {
    if (queue.source() == service_.name()) observe_silence(queue, now);
  }
  down_ = stopped_;
  bool keeping_pace = false;
  for (const auto& caller : callers()) {
    keeping_pace |= caller->keeping_pace();
    const runtime::CircuitStatus status = caller->circuit().status();
    if (status.breaker.state == runtime::BreakerState::closed) continue;
    down_ = true;
    if (!stopped_) trouble_ = status.breaker.disabled ? "its breaker is disabled" : status.last_error;
  }
  if (pending_ == 0 || keeping_pace) progress_at_ = now;

  PaceWatch::Wait wait{.stage = "producer",
                       .reason = trouble_.empty() ? "the service's replies take this long" : trouble_};
  if (pending_ == 0) wait.reason = quota.empty() ? "no job is due" : quota;
  if (pending_ > 0 && keeping_pace) wait = {.stage = "rate", .reason = "the rate ceiling is reached"};
  return pace_.observe(pipeline_.topology(), wait, now);
}

}  // namespace weir::lanes
