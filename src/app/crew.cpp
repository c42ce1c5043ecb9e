#include "weir/app/crew.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>
#include <fmt/format.h>

#include "weir/app/alert_services.hpp"
#include "weir/lanes/ct_lane.hpp"
#include "weir/lanes/dispatcher.hpp"

namespace weir::app {

using lanes::Lane;

Crew::Crew(Config config, lanes::LaneEnvironment shared)
    : config_{std::move(config)},
      once_{shared.patience.has_value()},
      rules_{config_.rules},
      services_{config_.services} {
  std::ranges::move(make_alert_services(config_), std::back_inserter(services_));
  std::ranges::transform(config_.alerts, std::back_inserter(shared.targets), &AlertSettings::target);
  shared.services = &services_;
  shared.silence_after = config_.silence_after;
  shared.reads_logs = config_.ct.has_value();
  shared.rules = &rules_;
  janitor_ = std::make_shared<lanes::Janitor>(shared, config_.retention);
  if (config_.ct) {
    lanes_.push_back(std::make_shared<lanes::CtLane>(shared, *config_.ct, rules_));
    coverage_monitor_ = std::make_shared<lanes::CoverageMonitor>(shared);
  }
  if (services_.empty()) return;
  lanes_.push_back(dispatcher_ = std::make_shared<lanes::Dispatcher>(shared, config_.pipelines));
  if (!config_.ct) dispatcher_->conclude();
}

Crew::~Crew() = default;

void Crew::start(const boost::asio::any_io_executor& executor, std::function<void()> on_finished) {
  on_finished_ = std::move(on_finished);
  const auto start_member = [&](runtime::Actor& member) {
    ++running_;
    member.start(
        [this, executor, &member] { boost::asio::post(executor, [this, &member] { member_finished(&member); }); });
  };
  for (const auto& lane : lanes_) start_member(*lane);
  start_member(*janitor_);
  if (coverage_monitor_) start_member(*coverage_monitor_);
}

void Crew::member_finished(const runtime::Actor* member) {
  if (--running_ == 0) return std::exchange(on_finished_, {})();
  if (member == janitor_.get() || member == coverage_monitor_.get()) return;
  // After a single pass over the logs, the services still follow up what it found, and the janitor ends its sweep.
  if (once_ && dispatcher_ && !dispatcher_->finished()) return dispatcher_->conclude();
  if (once_ && std::ranges::all_of(lanes_, &Lane::finished) && failures().empty()) {
    if (coverage_monitor_) coverage_monitor_->request_stop();
    return;
  }
  request_stop();
}

void Crew::request_stop() {
  std::ranges::for_each(lanes_, &Lane::request_stop);
  cancel_maintenance();
}

void Crew::abandon() {
  std::ranges::for_each(lanes_, &Lane::abandon);
  cancel_maintenance();
}

void Crew::cancel_maintenance() {
  janitor_->dismiss();
  if (coverage_monitor_) coverage_monitor_->cancel_and_stop();
}

bool Crew::ready() const { return std::ranges::all_of(lanes_, &Lane::ready); }

bool Crew::draining() const {
  const auto is_draining = [](const auto& member) { return member->stopping() && !member->finished(); };
  return std::ranges::any_of(lanes_, is_draining) || is_draining(janitor_) ||
         (coverage_monitor_ && is_draining(coverage_monitor_));
}

std::vector<runtime::Topology> Crew::topologies() const {
  std::vector<runtime::Topology> all;
  for (const auto& lane : lanes_) std::ranges::move(lane->topologies(), std::back_inserter(all));
  return all;
}

std::vector<std::string> Crew::failures() const {
  std::vector<std::string> all;
  for (const auto& lane : lanes_) all.append_range(lane->failures());
  for (const runtime::Topology& pipeline : topologies()) {
    if (pipeline.received == pipeline.settled.total()) continue;
    all.push_back(fmt::format("{}: of {} records, {} are accounted for", pipeline.name, pipeline.received,
                              pipeline.settled.total()));
  }
  return all;
}

}  // namespace weir::app
