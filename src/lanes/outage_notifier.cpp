#include "weir/lanes/outage_notifier.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "weir/alerts/messages.hpp"
#include "weir/lanes/alert_service.hpp"
#include "weir/lanes/service_call.hpp"
#include "weir/model/output.hpp"
#include "weir/sources/services.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;

constexpr auto check_interval = 1s;
constexpr auto retry_delay = 10s;

}  // namespace

OutageNotifier::OutageNotifier(const LaneEnvironment& environment)
    : Actor{environment.context, "outage notifier"}, environment_{environment}, http_{*environment.network, strand()} {
  for (const alerts::Target& target : environment.targets) outboxes_.push_back({.target = &target});
}

void OutageNotifier::on_write_started() {
  const std::scoped_lock lock{mutex_};
  unconfirmed_since_ = std::min(unconfirmed_since_, now());
}

void OutageNotifier::on_write_failed(std::string error) {
  const std::scoped_lock lock{mutex_};
  last_error_ = std::move(error);
}

void OutageNotifier::on_write_succeeded() {
  const std::scoped_lock lock{mutex_};
  unconfirmed_since_ = runtime::never;
  last_error_.clear();
}

runtime::Task<> OutageNotifier::run() {
  while (!stopping()) {
    detect_change();
    for (Outbox& outbox : outboxes_) {
      if (outbox.messages.empty() || now() < outbox.next_attempt_at) continue;
      outbox.next_attempt_at = runtime::never;
      spawn(send_first_message(outbox));
    }
    co_await wait_until(now() + check_interval);
  }
}

void OutageNotifier::detect_change() {
  const std::scoped_lock lock{mutex_};
  const bool is_down = unconfirmed_since_ <= now() - environment_.silence_after;
  if (std::exchange(is_reported_, is_down) == is_down) return;
  const std::int64_t date = std::time(nullptr);
  if (!is_down) return queue_message({"it recovered at " + model::iso_time(date)});
  queue_message({fmt::format("the database of weir on {} has taken no write since {}, so nothing is read or reported",
                             environment_.host, model::iso_time(date - ((now() - unconfirmed_since_) / 1s))),
                 last_error_.empty() ? "it does not answer" : last_error_});
}

void OutageNotifier::queue_message(std::vector<std::string> reasons) {
  const model::Finding finding{
      .kind = "silence", .subject = "database", .score = model::health_score, .reasons = std::move(reasons)};
  for (Outbox& outbox : outboxes_)
    outbox.messages.push_back(job_for(*outbox.target, alerts::make_unstored_message(finding)));
}

runtime::Task<> OutageNotifier::send_first_message(Outbox& outbox) {
  const std::string& name = outbox.target->name;
  const auto circuit = environment_.breakers->circuits().find(name);
  sources::Verdict verdict;
  if (!circuit || !circuit->status().breaker.disabled) {
    const sources::Service& service = *sources::find_service(*environment_.services, name);
    verdict = (co_await call_service(http_, service, outbox.messages.front())).verdict;
  }
  if (verdict) {
    outbox.messages.pop_front();
    outbox.next_attempt_at = now();
  } else {
    environment_.observer->warn(name, "cannot report the database's state: " + verdict.error().error);
    outbox.next_attempt_at = now() + std::max<runtime::Duration>(retry_delay, verdict.error().pause.value_or(0s));
  }
}

}  // namespace weir::lanes
