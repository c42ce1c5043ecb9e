#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "weir/net/server_settings.hpp"

struct evp_pkey_st;

namespace weir::sim {

/// A fresh P-256 key.
class Key {
 public:
  Key();

  /// DER SubjectPublicKeyInfo.
  [[nodiscard]] std::string public_der() const;
  /// A DER ECDSA signature over the SHA-256 of `message`.
  [[nodiscard]] std::string sign(std::string_view message) const;
  [[nodiscard]] evp_pkey_st* get() const { return key_.get(); }

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

/// A self-signed certificate, which is therefore its own CA bundle. `names` is in OpenSSL's syntax.
[[nodiscard]] net::ServerIdentity make_identity(const std::string& names = "DNS:localhost,IP:127.0.0.1");

}  // namespace weir::sim
