#pragma once

#include <optional>
#include <string>

#include "../reading.hpp"

namespace weir::sources::shodan {

/// Adds the service that a banner describes, with its product, certificate and vulnerabilities, and returns a row for
/// the summary. Returns nothing for a banner without an address or a port. `host` stands in for a missing address.
std::optional<OrderedJson> read_banner(Field banner, const std::string& host, Observation& seen);

/// Adds an address, with what a host object or a banner says of it.
Node read_host(Field host, const std::string& address, model::Graph& graph);

/// Links a service to its address. `port` is such as "443/tcp".
model::Edge add_service(const std::string& address, const std::string& port, model::Graph& graph);

[[nodiscard]] int score_host_change(const model::Change& change);

}  // namespace weir::sources::shodan
