#include "weir/lanes/dispatcher.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/lanes/herald.hpp"
#include "weir/lanes/routing.hpp"
#include "weir/sources/services.hpp"
#include "weir/store/clock.hpp"
#include "weir/store/graph.hpp"
#include "weir/store/migrations.hpp"
#include "weir/store/schedule.hpp"
#include "weir/store/silence.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using runtime::Task;
using runtime::TimePoint;
using store::Transaction;

constexpr auto round_interval = 500ms;
constexpr auto single_pass_round_interval = 50ms;
constexpr auto census_interval = 1s;
/// Counting a long queue takes no more than this share of the time.
constexpr int census_share = 50;
constexpr int single_pass_census_share = 5;
constexpr auto sweep_interval = 1h;
constexpr std::size_t meter_connections = 2;

std::size_t writer_connections(const std::map<std::string, runtime::PipelineSettings>& pipelines) {
  std::size_t most = 1;
  for (const auto& [name, settings] : pipelines) most = std::max(most, settings.batchers.front().concurrency);
  return most + 1;
}

}  // namespace

Dispatcher::Dispatcher(LaneEnvironment environment, const std::map<std::string, runtime::PipelineSettings>& pipelines)
    : Lane{environment.context, "dispatcher"},
      environment_{std::move(environment)},
      observer_{*environment_.observer},
      own_{environment_.database, 1},
      meters_{environment_.database, meter_connections},
      writers_{environment_.database, writer_connections(pipelines)},
      confirmed_at_{now()} {
  for (const auto& service : *environment_.services) {
    lanes_.push_back(std::make_unique<ServiceLane>(environment_, *service, pipelines.at(service->name()), meters_,
                                                   writers_, signal()));
  }
}

void Dispatcher::conclude() {
  concluding_ = true;
  wake();
}

void Dispatcher::abandon() {
  abandoned_ = true;
  for (store::Database* database : {&own_, &meters_, &writers_}) database->shut_down();
  for (const auto& lane : lanes_) lane->pipeline().abandon();
  request_stop();
}

std::vector<runtime::Topology> Dispatcher::topologies() const {
  std::vector<runtime::Topology> all(lanes_.size());
  std::ranges::transform(lanes_, all.begin(), [](const auto& lane) { return lane->pipeline().topology(); });
  return all;
}

Task<> Dispatcher::run() {
  if (!std::exchange(started_, true)) {
    std::ranges::for_each(lanes_, &ServiceLane::start);
    if (environment_.patience || environment_.targets.empty()) outage_notifier_->request_stop();
    outage_notifier_->start([changed = signal()] { changed.notify(); });
  }
  while (!stopping()) {
    const TimePoint began = now();
    co_await try_round();
    co_await sleep_until(
        began + (environment_.patience && ready_ && concluding_ ? single_pass_round_interval : round_interval));
  }
  co_await drain();
}

Task<> Dispatcher::try_round() {
  outage_notifier_->on_write_started();
  try {
    if (!joined_) co_await join();
    // Read first: what the other lanes have queued by then is in the census.
    const bool concluding = concluding_;
    const bool polling = co_await dispatch();
    const bool counting = now() >= next_census_;
    if (counting) co_await take_census();
    if (!environment_.patience && !environment_.targets.empty() && counting) co_await report_silence();
    // After the census: a job that is not in it has raised its alerts by now.
    const bool alerting = co_await send_alerts();
    confirmed_at_ = now();
    outage_notifier_->on_write_succeeded();
    ready_ = true;
    observer_.database_state({});
    if (environment_.patience && counting && !enforce_patience() && concluding && !polling && !alerting) {
      concluded_ = true;
      request_stop();
    }
  } catch (const store::Incompatible& error) {
    failures_.emplace_back(error.what());
    request_stop();
  } catch (const std::runtime_error& error) {
    ready_ = false;
    outage_notifier_->on_write_failed(error.what());
    // Only a round with a census is sure to write, so only such a round may end the outage.
    next_census_ = runtime::long_ago;
    if (!abandoned_) observer_.database_state(error.what());
    if (!environment_.patience || now() < confirmed_at_ + *environment_.patience) co_return;
    failures_.push_back(
        fmt::format("services: given up after making no progress: the database is not available: {}", error.what()));
    request_stop();
  }
}

Task<> Dispatcher::join() {
  std::vector<model::Job> polls;
  for (const auto& lane : lanes_) std::ranges::move(lane->service().polls(), std::back_inserter(polls));
  co_await environment_.prepare(own_);
  for (const auto& lane : lanes_) {
    const sources::Profile& profile = lane->service().profile;
    // The key may have been mended since the last run, and the quota changed.
    co_await own_.transact([&](Transaction& transaction) {
      store::save_meter(transaction, profile.name, store::lock_meter(transaction, profile.name, profile.allowance));
      store::lift_stop(transaction, profile.name);
      store::unroute_jobs(transaction, profile.name);
    });
  }
  co_await own_.transact(
      [&](Transaction& transaction) { store::release_jobs(transaction, environment_.installation); });
  co_await own_.transact([&](Transaction& transaction) {
    const std::string time = store::set_polls(transaction, environment_.installation, polls);
    if (environment_.patience) polls_due_by_ = time;
  });
  joined_ = true;
  // So that each has a breaker to list and to order, before its first job.
  for (const auto& lane : lanes_) lane->nudge(lane->service().name());
}

Task<bool> Dispatcher::dispatch() {
  bool polling = false;
  std::vector<std::string> gates;
  co_await own_.transact([&](Transaction& transaction) {
    polling = store::start_due_polls(transaction, environment_.installation, polls_due_by_);
    gates = store::ready_gates(transaction);
  });
  for (const auto& lane : lanes_) {
    const sources::Service& service = lane->service();
    if (given_up_.contains(service.name())) continue;
    for (const std::string& gate : gates) {
      if (gate == service.name() + ':') {
        co_await own_.transact([&](Transaction& transaction) { route_jobs(transaction, service); });
      } else if (gate == service.name() || gate.starts_with(service.name() + ':')) {
        lane->nudge(gate);
      }
    }
  }
  co_return polling;
}

Task<> Dispatcher::take_census() {
  const TimePoint began = now();
  for (const auto& lane : lanes_) {
    const auto is_replaced = [&](const auto& other) {
      return other->down() && other->service().name() == lane->service().profile.stands_in_for;
    };
    if (std::ranges::none_of(lanes_, is_replaced)) continue;
    co_await own_.transact([&](Transaction& transaction) { copy_jobs(transaction, lane->service()); });
  }
  std::chrono::seconds clock_step{};
  co_await own_.transact([&](Transaction& transaction) { clock_step = store::compensate_clock_step(transaction); });
  if (clock_step > 0s) observer_.warn("database", fmt::format("its clock went back by {} s", clock_step.count()));
  std::map<std::string, std::int64_t> expired;
  std::vector<store::Queue> queues;
  co_await own_.transact([&](Transaction& transaction) {
    expired = store::expire_jobs(transaction);
    queues = store::read_queues(transaction);
  });
  const runtime::Duration cost = now() - began;
  next_census_ = now() + (environment_.patience ? single_pass_census_share * cost
                                                : std::max<runtime::Duration>(census_interval, census_share * cost));
  for (const auto& [gate, count] : expired) {
    observer_.warn(gate + " queue", fmt::format("{} look-ups for findings expired after waiting two days", count));
  }
  std::erase_if(queues, [&](const store::Queue& queue) {
    return sources::find_service(*environment_.services, queue.source()) == nullptr;
  });
  observer_.queues_counted(queues);
  for (const auto& lane : lanes_)
    environment_.breakers->report_lane(lane->service().name(), lane->observe(queues, now()));
  if (now() < next_sweep_) co_return;
  next_sweep_ = now() + sweep_interval;
  co_await own_.transact(store::sweep_responses);
}

Task<bool> Dispatcher::send_alerts() {
  bool any = false;
  for (const alerts::Target& target : environment_.targets) {
    if (given_up_.contains(target.name)) continue;
    bool queued = false;
    co_await own_.transact([&](Transaction& transaction) {
      queued = queue_messages(transaction, target, environment_.patience && concluding_);
    });
    const auto lane = std::ranges::find(lanes_, target.name, [](const auto& one) { return one->service().name(); });
    if (queued) (*lane)->nudge(target.name);
    any = any || queued;
  }
  co_return any;
}

Task<> Dispatcher::report_silence() {
  std::map<std::string, std::string> troubles;
  for (const auto& lane : lanes_) troubles.insert(lane->silences().begin(), lane->silences().end());
  std::vector<model::Finding> findings;
  co_await own_.transact([&](Transaction& transaction) {
    findings = store::track_silence(transaction, environment_.installation, troubles, environment_.reads_logs,
                                    environment_.silence_after);
  });
  for (const model::Finding& finding : findings) observer_.finding_made(finding);
}

bool Dispatcher::enforce_patience() {
  bool working = false;
  for (const auto& lane : lanes_) {
    const std::string& name = lane->service().name();
    if (given_up_.contains(name) || !lane->has_work()) continue;
    // One more round, in which a stand-in gets its copies.
    working = true;
    if (!lane->stopped() && now() < lane->progress_at() + environment_.patience.value_or(0s)) continue;
    given_up_.insert(name);
    std::ignore = lane->drain();
    failures_.push_back(lane->stopped() ? fmt::format("{}: {}", name, lane->trouble())
                                        : fmt::format("{}: given up after making no progress: {}", name,
                                                      lane->trouble().empty() ? "no reply" : lane->trouble()));
  }
  return working;
}

Task<> Dispatcher::drain() {
  ready_ = false;
  outage_notifier_->request_stop();
  while (std::ranges::count_if(lanes_, &ServiceLane::drain) < std::ssize(lanes_) || !outage_notifier_->finished())
    co_await wait_until(runtime::never);
  if (environment_.patience && !concluded_ && failures_.empty()) failures_.emplace_back("services: interrupted");
  if (!joined_) co_return;
  try {
    co_await own_.transact(
        [&](Transaction& transaction) { store::release_jobs(transaction, environment_.installation); });
  } catch (const store::Unavailable& error) {
    observer_.warn("database", fmt::format("the jobs in hand will be asked again later: {}", error.what()));
  }
}

}  // namespace weir::lanes
