#include "weir/net/network.hpp"

#include <utility>

#include <boost/asio/ssl/context.hpp>

#include "weir/net/http.hpp"

namespace weir::net {

namespace ssl = boost::asio::ssl;

Network::Network(const NetworkSettings& settings, Resolver::Lookup lookup)
    : tls_{std::make_unique<ssl::context>(ssl::context::tls_client)},
      resolver_{std::move(lookup)},
      proxy_{settings.proxy} {
  SSL_CTX_set_min_proto_version(tls_->native_handle(), TLS1_2_VERSION);
  tls_->set_verify_mode(ssl::verify_peer);
  if (settings.ca_bundle.empty()) {
    tls_->set_default_verify_paths();
    return;
  }
  try {
    tls_->load_verify_file(settings.ca_bundle.string());
  } catch (const boost::system::system_error&) {
    throw Error{"no PEM certificates can be read from " + settings.ca_bundle.string()};
  }
}

Network::~Network() = default;

}  // namespace weir::net
