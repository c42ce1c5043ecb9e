#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::net {

/// A host and a port. An IPv6 address has no brackets here.
struct Authority {
  std::string host;
  std::uint16_t port = 0;

  /// Takes "host:port". Throws `Error`.
  [[nodiscard]] static Authority parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_address() const;
  [[nodiscard]] bool is_loopback() const;
  bool operator==(const Authority&) const = default;
};

struct Url {
  bool tls = false;
  Authority authority;
  /// As the Host header has it.
  std::string host_header;
  /// Path and query, still escaped.
  std::string target;
  /// "user:password", unescaped, or empty.
  std::string credentials;

  /// Takes http and https. Throws `Error`, without repeating the text.
  [[nodiscard]] static Url parse(std::string_view text);
  /// As `parse`, and refuses plain http to anywhere but this machine.
  [[nodiscard]] static Url parse_secure(std::string_view text);
  /// Scheme, host and port: the part that is safe to show.
  [[nodiscard]] std::string origin() const { return (tls ? "https://" : "http://") + host_header; }
};

/// Where a Location header points.
[[nodiscard]] std::string resolve_reference(std::string_view base, std::string_view reference);

[[nodiscard]] std::string escape_query_value(std::string_view value);

}  // namespace weir::net
