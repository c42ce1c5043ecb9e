#include <algorithm>

#include "config_sections.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

constexpr std::size_t max_pem_size = 1'000'000;
constexpr std::size_t shortest_token = 16;

std::optional<net::Authority> read_listen(ConfigTable& table) {
  std::optional<net::Authority> address;
  table.text("listen", [&](const std::string& text) {
    address = net::Authority::parse(text);
    if (!address->is_address() && !address->is_loopback())
      throw std::invalid_argument{"write an IP address, not a name"};
  });
  return address;
}

std::optional<net::ServerIdentity> read_tls(ConfigTable& table, const char* key_variable) {
  net::ServerIdentity identity;
  table.secret("tls_key", key_variable, [&](const std::string& pem) { identity.key_pem = pem; });
  table.text("tls_certificate_file", [&](const std::string& path) {
    if (identity.key_pem.empty()) throw std::invalid_argument{"set tls_key_file too"};
    identity.chain_pem = model::read_file(table.resolve(path), max_pem_size);
    identity.validate();
  });
  if (identity.key_pem.empty()) return std::nullopt;
  if (identity.chain_pem.empty()) table.fail("tls_key_file", "set tls_certificate_file too");
  return identity;
}

void check_token(const std::string& token) {
  // It goes into a header, and into a link as it is.
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view{"-._~+/="}.contains(c);
  };
  if (token.size() >= shortest_token && token.size() <= 1000 && std::ranges::all_of(token, is_plain)) return;
  throw std::invalid_argument{
      "write from 16 to 1000 letters, digits and - . _ ~ + / =, as openssl rand -hex 32 prints"};
}

}  // namespace

void read_servers(ConfigTable& root, Config& config) {
  ConfigTable& http = root.table("http");
  if (const auto address = read_listen(http)) config.http = {.listen = *address, .listen_is_set = true};
  config.http.tls = read_tls(http, "WEIR_HTTP_TLS_KEY");
  http.secret("token", "WEIR_HTTP_TOKEN", [&](const std::string& token) {
    check_token(token);
    config.http.token = token;
  });

  ConfigTable& certstream = root.table("certstream");
  const auto tls = read_tls(certstream, "WEIR_CERTSTREAM_TLS_KEY");
  if (const auto address = read_listen(certstream)) config.certstream = {.listen = *address, .tls = tls};
}

}  // namespace weir::app
