#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/net/url.hpp"

namespace weir::net {

/// Which https requests go through a proxy, by the conventions of HTTPS_PROXY and NO_PROXY.
class ProxyRules {
 public:
  ProxyRules() = default;
  /// Throws `Error` for a proxy that is not plain http.
  ProxyRules(std::string_view https_proxy, std::string_view no_proxy);

  /// Null for a direct connection.
  [[nodiscard]] const Url* proxy_for(const Url& url) const;

 private:
  std::optional<Url> proxy_;
  std::vector<std::string> exceptions_;
};

}  // namespace weir::net
