#include "weir/sources/services.hpp"

#include <algorithm>

#include "adapters.hpp"

namespace weir::sources {

std::vector<std::unique_ptr<Service>> make_services() {
  std::vector<std::unique_ptr<Service>> services;
  services.reserve(adapters.size());
  for (const auto make : adapters) services.push_back(make());
  return services;
}

const Service* find_service(const Services& services, std::string_view name) {
  const auto found = std::ranges::find(services, name, &Service::name);
  return found == services.end() ? nullptr : found->get();
}

model::Enricher enricher_of(const Services& services) {
  return [&services](const model::Lead& lead) {
    std::vector<model::Job> jobs;
    for (const auto& service : services) std::ranges::move(service->enrich(lead), std::back_inserter(jobs));
    return jobs;
  };
}

}  // namespace weir::sources
