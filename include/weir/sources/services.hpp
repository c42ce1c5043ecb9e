#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "weir/sources/service.hpp"

namespace weir::sources {

/// One of each, with its defaults.
[[nodiscard]] std::vector<std::unique_ptr<Service>> make_services();

/// Null if none has that name.
[[nodiscard]] const Service* find_service(const Services& services, std::string_view name);

/// Asks each of them. The services must outlive it.
[[nodiscard]] model::Enricher enricher_of(const Services& services);

}  // namespace weir::sources
