#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "weir/net/proxy.hpp"
#include "weir/net/resolver.hpp"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming): Asio's name
}

namespace weir::net {

struct NetworkSettings {
  /// Replaces the system's roots, unless empty.
  std::filesystem::path ca_bundle;
  ProxyRules proxy;
};

/// What all HTTP clients of a process share. Loading the trust roots is slow, so there is one.
class Network {
 public:
  /// Throws `Error` if the CA bundle cannot be used.
  explicit Network(const NetworkSettings& settings, Resolver::Lookup lookup = Resolver::system_lookup);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] boost::asio::ssl::context& tls() { return *tls_; }
  [[nodiscard]] Resolver& resolver() { return resolver_; }
  [[nodiscard]] const ProxyRules& proxy() const { return proxy_; }

 private:
  std::unique_ptr<boost::asio::ssl::context> tls_;
  Resolver resolver_;
  ProxyRules proxy_;
};

}  // namespace weir::net
