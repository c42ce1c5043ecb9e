#include "sim/services/services.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

std::string base_of(std::string_view name) {
  if (name == "virustotal") return "/virustotal/api/v3";
  if (name == "ares") return "/ares/ekonomicke-subjekty-v-be/rest";
  return fmt::format("/{}", name);
}

void adjust(Service& service, const net::ServerRequest& request) {
  Limits limits = service.limits();
  Faults faults = service.faults();
  bool limits_given = false;
  bool faults_given = false;
  for (const auto& [name, text] : request.query) {
    const auto value = model::parse_unsigned(text);
    if (!value || *value > UINT32_MAX) throw std::invalid_argument{name + " must be a number below 2^32"};
    const bool is_limit = name == "calls" || name == "window_ms" || name == "quota";
    if (name == "calls") limits.calls = *value;
    if (name == "window_ms") limits.window = std::chrono::milliseconds{*value};
    if (name == "quota") limits.quota = *value;
    if (!is_limit) faults.set(name, *value);
    (is_limit ? limits_given : faults_given) = true;
  }
  // Asking for the counts must neither renew the quota nor restart the cycle of outages.
  if (limits_given) service.limit(limits);
  if (faults_given) service.behave(faults);
}

net::Response control(Service& service, const net::ServerRequest& request) try {
  adjust(service, request);
  const std::vector<Visit> visits = service.visits();
  return {.body = fmt::format("{{\"requests\":{},\"over_limit\":{}}}\n", visits.size(),
                              std::ranges::count(visits, true, &Visit::over_limit))};
} catch (const std::invalid_argument& error) {
  return {.status = 400, .body = std::string{error.what()} + '\n'};
}

}  // namespace

Service* Services::find(std::string_view name) {
  const std::map<std::string_view, Service*> all{{"shodan", &shodan},         {"internetdb", &internetdb},
                                                 {"virustotal", &virustotal}, {"ares", &ares},
                                                 {"itunes", &itunes},         {"rdap", &rdap},
                                                 {"crtsh", &crtsh},           {"hooks", &hooks}};
  return all.contains(name) ? all.at(name) : nullptr;
}

std::optional<Reply> Services::serve(const net::ServerRequest& request, const std::string& url) {
  std::string_view path = request.path;
  std::string_view rest = path.substr(1);
  const std::string_view first = model::take_until(rest, '/');
  Service* service = find(first == "control" ? rest : first);
  if (service == nullptr) return std::nullopt;
  if (first == "control") return Reply{.response = control(*service, request)};
  // A path that misses the base stays whole, and so gets the service's answer to a wrong path.
  const std::string base = base_of(first);
  if (path.starts_with(base + '/')) path.remove_prefix(base.size());
  return service->serve({.request = request, .base = url + base, .path = path});
}

}  // namespace weir::sim
