#include "sim/services/service.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sim/services/wire.hpp"

namespace weir::sim {
namespace {

using std::chrono::milliseconds;

/// Longer than any client waits, and shorter than the server's own timeout.
constexpr std::chrono::minutes hang_time{4};

std::string target_of(const Call& call) {
  std::string target{call.path};
  char separator = '?';
  for (const auto& [name, value] : call.request.query) {
    if (name != "key") target.append(1, std::exchange(separator, '&')).append(name).append("=").append(value);
  }
  return target;
}

bool mentions(const Visit& visit, std::string_view part) {
  return visit.target.contains(part) || visit.body.contains(part);
}

bool is_due(std::uint64_t every, const Call& call) { return every != 0 && call.number % every == 0; }

}  // namespace

void Faults::set(const std::string& name, std::uint64_t value) {
  static const std::map<std::string, std::uint64_t Faults::*> fields{{"delay_ms", &Faults::delay_ms},
                                                                     {"hang", &Faults::hang},
                                                                     {"fail_every", &Faults::fail_every},
                                                                     {"throttle_every", &Faults::throttle_every},
                                                                     {"retry_after_s", &Faults::retry_after_s},
                                                                     {"up_ms", &Faults::up_ms},
                                                                     {"down_ms", &Faults::down_ms}};
  const auto field = fields.find(name);
  if (field == fields.end()) throw std::invalid_argument{"no such fault: " + name};
  this->*field->second = value;
}

std::string Call::parameter(std::string_view name, std::string_view otherwise) const {
  const auto found = request.query.find(name);
  return found == request.query.end() ? std::string{otherwise} : found->second;
}

std::optional<std::string_view> Call::below(std::string_view prefix) const {
  if (request.method != "GET" || !path.starts_with(prefix)) return std::nullopt;
  return path.substr(prefix.size());
}

void Service::limit(const Limits& limits) {
  const auto held = lock();
  limits_ = limits;
  spent_ = 0;
}

void Service::behave(const Faults& faults) {
  const auto held = lock();
  faults_ = faults;
  cycle_start_ = Clock::now();
}

void Service::script(std::string part_of_target_or_body, net::Response response, std::uint64_t times) {
  const auto held = lock();
  scripts_.push_front({.part = std::move(part_of_target_or_body), .response = std::move(response), .times = times});
}

void Service::clear_scripts() {
  const auto held = lock();
  scripts_.clear();
}

Limits Service::limits() const {
  const auto held = lock();
  return limits_;
}

Faults Service::faults() const {
  const auto held = lock();
  return faults_;
}

std::vector<Visit> Service::visits() const {
  const auto held = lock();
  std::vector<Visit> visits = visits_;
  for (Visit& visit : visits) {
    if (visit.status == 0 && Clock::now() - visit.at >= hang_time) visit.status = 504;
  }
  return visits;
}

std::size_t Service::count(std::string_view part_of_target_or_body) const {
  const auto held = lock();
  return static_cast<std::size_t>(
      std::ranges::count_if(visits_, [&](const Visit& visit) { return mentions(visit, part_of_target_or_body); }));
}

std::size_t Service::most_within(milliseconds window) const {
  const auto held = lock();
  std::size_t most = 0;
  std::size_t first = 0;
  for (std::size_t last = 0; last < visits_.size(); ++last) {
    while (first < last && visits_[last].at - visits_[first].at >= window) ++first;
    most = std::max(most, last - first + 1);
  }
  return most;
}

Reply Service::serve(Call call) {
  const auto held = lock();
  Visit& visit = visits_.emplace_back(
      Visit{.at = Clock::now(), .method = call.request.method, .target = target_of(call), .body = call.request.body});
  call.number = visits_.size();
  // Before the faults, since an outage does not excuse a client from keeping its pace.
  visit.over_limit = !admit(call, visit.at);
  if (faults_.hang != 0) return {.response = html_page(504, "Gateway Timeout"), .delay = hang_time};
  Reply reply{.response = respond(call, visit), .delay = milliseconds{faults_.delay_ms}};
  visit.status = reply.response.status;
  return reply;
}

bool Service::admit(const Call& call, Clock::time_point now) {
  auto& recent = admitted_[server_of(call)];
  while (!recent.empty() && now - recent.front() >= limits_.window) recent.pop_front();
  if (limits_.calls != 0 && recent.size() >= limits_.calls) return false;
  recent.push_back(now);
  return true;
}

bool Service::is_down(Clock::time_point now) const {
  if (faults_.down_ms == 0) return false;
  const auto elapsed = static_cast<std::uint64_t>((now - cycle_start_) / milliseconds{1});
  return elapsed % std::max(faults_.up_ms + faults_.down_ms, faults_.down_ms) >= faults_.up_ms;
}

net::Response Service::respond(const Call& call, Visit& visit) {
  if (is_down(visit.at)) return html_page(503, "Service Unavailable");
  if (is_due(faults_.fail_every, call)) return html_page(502, "Bad Gateway");
  if (auto refusal = refuse_key(call)) return *std::move(refusal);
  if (visit.over_limit || is_due(faults_.throttle_every, call)) {
    net::Response response = too_fast();
    if (faults_.retry_after_s != 0) response.headers.emplace_back("Retry-After", std::to_string(faults_.retry_after_s));
    return response;
  }
  if (is_paid(call)) {
    visit.over_limit = limits_.quota != 0 && spent_ >= limits_.quota;
    if (visit.over_limit) return quota_spent();
    ++spent_;
  }
  for (Script& script : scripts_) {
    if (script.times == 0 || !mentions(visit, script.part)) continue;
    --script.times;
    return script.response;
  }
  return answer(call);
}

}  // namespace weir::sim
