#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "weir/net/url.hpp"

namespace weir::net {

struct ServerIdentity {
  std::string chain_pem;
  std::string key_pem;

  /// Throws `Error` unless a server can use it.
  void validate() const;
  bool operator==(const ServerIdentity&) const = default;
};

struct ServerSettings {
  /// Port 0 takes any free port.
  Authority listen;
  std::optional<ServerIdentity> tls;
  /// At this many, a new connection takes the place of the one that has waited longest for its client.
  std::size_t max_connections = 256;
  /// For a request to arrive, and again for its response to leave.
  std::chrono::steady_clock::duration timeout = std::chrono::seconds{30};
  /// A request that has begun must be whole within this.
  std::chrono::steady_clock::duration request_timeout = timeout;

  bool operator==(const ServerSettings&) const = default;
};

}  // namespace weir::net
