#include "weir/net/url.hpp"

#include <boost/asio/ip/address.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>

#include "weir/net/http.hpp"

namespace weir::net {
namespace {

namespace urls = boost::urls;

template <class Parsed>
Authority authority_of(const Parsed& parsed, std::uint16_t default_port) {
  const bool bad_port = parsed.has_port() && parsed.port_number() == 0 && parsed.port() != "0";
  if (parsed.encoded_host().empty() || bad_port) throw Error{"it has no valid host and port"};
  return {.host = parsed.host_address(), .port = parsed.has_port() ? parsed.port_number() : default_port};
}

}  // namespace

Authority Authority::parse(std::string_view text) {
  const auto parsed = urls::parse_authority(text);
  if (!parsed || !parsed->has_port()) throw Error{"write a host and a port, as in 127.0.0.1:9478"};
  return authority_of(*parsed, 0);
}

std::string Authority::text() const {
  return (host.contains(':') ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

bool Authority::is_address() const {
  boost::system::error_code error;
  boost::asio::ip::make_address(host, error);
  return !error;
}

bool Authority::is_loopback() const {
  return is_address() ? boost::asio::ip::make_address(host).is_loopback() : host == "localhost";
}

Url Url::parse(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  if (!parsed || (parsed->scheme_id() != urls::scheme::http && parsed->scheme_id() != urls::scheme::https)) {
    throw Error{"it is not a valid http or https URL"};
  }
  const bool tls = parsed->scheme_id() == urls::scheme::https;
  std::string target{parsed->encoded_target()};
  if (!target.starts_with('/')) target.insert(0, "/");
  return {.tls = tls,
          .authority = authority_of(*parsed, tls ? 443 : 80),
          .host_header = std::string{parsed->encoded_host_and_port()},
          .target = std::move(target),
          .credentials = parsed->has_userinfo() ? parsed->user() + ':' + parsed->password() : ""};
}

Url Url::parse_secure(std::string_view text) {
  Url url = parse(text);
  if (!url.tls && !url.authority.is_loopback()) throw Error{"plain http is only for loopback addresses; use https"};
  return url;
}

std::string resolve_reference(std::string_view base, std::string_view reference) {
  const auto from = urls::parse_uri(base);
  const auto to = urls::parse_uri_reference(reference);
  urls::url resolved;
  if (!from || !to || !urls::resolve(*from, *to, resolved)) throw Error{"redirected to an invalid URL"};
  return std::string{resolved.buffer()};
}

std::string escape_query_value(std::string_view value) { return urls::encode(value, urls::unreserved_chars); }

}  // namespace weir::net
