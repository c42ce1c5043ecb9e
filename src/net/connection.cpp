#include "connection.hpp"

#include <algorithm>

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <openssl/evp.h>
#include <openssl/x509v3.h>

#include "transport.hpp"
#include "weir/net/too_large.hpp"

namespace weir::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using std::chrono::steady_clock;

constexpr unsigned http_1_1 = 11;
constexpr std::uint32_t header_limit = 32 * 1024;
/// Beast reads only what the buffer has room for, and 512 bytes into an empty one.
constexpr std::size_t read_size = std::size_t{64} * 1024;
/// So that a black-holed address, often IPv6, leaves time for the next.
constexpr std::chrono::seconds patience_per_address{2};

auto into(error_code& error) { return asio::redirect_error(asio::use_awaitable, error); }

std::string basic_authorization(const std::string& credentials) {
  std::string encoded((credentials.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                  reinterpret_cast<const unsigned char*>(credentials.data()), static_cast<int>(credentials.size()));
  return "Basic " + encoded;
}

}  // namespace

Connection::Connection(Network& network, const asio::any_io_executor& strand)
    : network_{network},
      transport_{std::make_shared<Transport>(Transport::Socket{strand})},
      lookup_wait_{std::make_shared<asio::steady_timer>(strand)} {}

bool Connection::reusable() const { return reusable_ && !transport_->expired(); }

void Connection::close_at(TimePoint when) { transport_->expire_at(when); }

void Connection::cancel() {
  cancelled_ = true;
  reusable_ = false;
  lookup_wait_->cancel();
  transport_->close();
}

asio::awaitable<std::optional<Response>> Connection::get(const Url& url, const Request& request, TimePoint deadline) {
  const bool reused = std::exchange(reusable_, false);
  deadline_ = deadline;
  transport_->expire_at(deadline);
  if (!reused) co_await open(url);
  co_return co_await exchange(url, request, reused);
}

void Connection::check(error_code error, const std::string& action) const {
  if (cancelled_) throw Error{"cancelled"};
  if (steady_clock::now() >= deadline_) throw Error{"timed out " + action};
  if (error) throw Error{"failed " + action + ": " + error.message()};
}

asio::awaitable<void> Connection::open(const Url& url) {
  const Url* proxy = network_.proxy().proxy_for(url);
  co_await connect(proxy != nullptr ? proxy->authority : url.authority);
  if (proxy != nullptr) co_await tunnel(*proxy, url.authority);
  if (url.tls) co_await handshake(url.authority);
}

asio::awaitable<std::vector<std::string>> Connection::resolve(const Authority& peer) {
  if (peer.is_address()) co_return std::vector{peer.host};
  const auto answer = std::make_shared<Resolver::Answer>();
  const auto waiter = std::make_shared<Resolver::Waiter>([answer, wait = lookup_wait_](const Resolver::Answer& found) {
    asio::post(wait->get_executor(), [answer, wait, found] {
      *answer = found;
      wait->cancel();
    });
  });
  lookup_wait_->expires_at(deadline_);
  network_.resolver().resolve(peer.host, waiter);
  error_code woken;
  co_await lookup_wait_->async_wait(into(woken));
  check({}, "looking up " + peer.host);
  if (answer->addresses.empty()) throw Error{"cannot look up " + peer.host + ": " + answer->error};
  co_return answer->addresses;
}

asio::awaitable<void> Connection::connect(const Authority& peer) {
  const std::vector<std::string> addresses = co_await resolve(peer);
  error_code error;
  for (const std::string& address : addresses) {
    const bool last = &address == &addresses.back();
    transport_->close();
    transport_->expire_at(last ? deadline_ : std::min(deadline_, steady_clock::now() + patience_per_address));
    co_await transport_->socket().async_connect({asio::ip::make_address(address), peer.port}, into(error));
    if (!error || cancelled_) break;
  }
  if (!error) std::ignore = transport_->socket().set_option(asio::ip::tcp::no_delay{true}, error);
  check(error, "connecting to " + peer.text());
  transport_->expire_at(deadline_);
}

asio::awaitable<void> Connection::tunnel(const Url& proxy, const Authority& target) {
  http::request<http::empty_body> request{http::verb::connect, target.text(), http_1_1};
  request.set(http::field::host, target.text());
  if (!proxy.credentials.empty()) request.set(http::field::proxy_authorization, basic_authorization(proxy.credentials));
  error_code error;
  co_await http::async_write(*transport_, request, into(error));
  http::response_parser<http::string_body> parser;
  parser.skip(true);
  if (!error) co_await http::async_read(*transport_, transport_->buffer(), parser, into(error));
  check(error, "asking the proxy for a tunnel");
  if (const unsigned status = parser.get().result_int(); status / 100 != 2) {
    throw Error{"the proxy refused a tunnel with HTTP " + std::to_string(status)};
  }
  // Nothing that arrived before TLS may pass for a part of the response.
  transport_->buffer().clear();
}

asio::awaitable<void> Connection::handshake(const Authority& peer) {
  TlsSession& tls = transport_->add_tls(network_.tls());
  SSL* session = tls.native_handle();
  const char* host = peer.host.c_str();
  const bool named = peer.is_address()
                         ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) == 1
                         : SSL_set1_host(session, host) == 1 && SSL_set_tlsext_host_name(session, host) == 1;
  if (!named) throw Error{"cannot use " + peer.host + " as a TLS name"};
  error_code error;
  co_await tls.async_handshake(into(error));
  if (const long verdict = SSL_get_verify_result(session); verdict != X509_V_OK) {
    throw Error{"the TLS certificate of " + peer.host + " is not trusted: " + X509_verify_cert_error_string(verdict) +
                "; a private CA goes in network.ca_bundle"};
  }
  check(error, "in the TLS handshake");
}

asio::awaitable<std::optional<Response>> Connection::exchange(const Url& url, const Request& request, bool reused) {
  http::request<http::string_body> message{request.body ? http::verb::post : http::verb::get, url.target, http_1_1,
                                           request.body.value_or("")};
  message.prepare_payload();
  message.keep_alive(!request.single);
  message.set(http::field::host, url.host_header);
  message.set(http::field::accept_encoding, "gzip");
  if (!url.credentials.empty()) message.set(http::field::authorization, basic_authorization(url.credentials));
  for (const auto& [name, value] : request.headers) message.set(name, value);
  error_code error;
  co_await http::async_write(*transport_, message, into(error));

  boost::beast::flat_buffer& buffer = transport_->buffer();
  std::optional<http::response_parser<http::string_body>> slot;
  const auto new_parser = [&]() -> auto& {
    auto& made = slot.emplace();
    made.header_limit(header_limit);
    made.body_limit(request.max_body);
    return made;
  };
  auto& parser = new_parser();
  while (!error) {
    co_await http::async_read_header(*transport_, buffer, parser, into(error));
    if (error || parser.get().result_int() / 100 != 1) break;
    new_parser();  // an interim response, such as Early Hints
  }
  if (error && reused && !parser.got_some() && !cancelled_ && !transport_->expired()) co_return std::nullopt;
  if (!error && !parser.is_done()) {
    buffer.reserve(read_size);
    parser.get().body().reserve(parser.content_length().value_or(0) + body_padding);
    co_await http::async_read(*transport_, buffer, parser, into(error));
  }
  // Without a length, the body may have been cut. The status alone answers a POST, or reports an error.
  if (error == asio::ssl::error::stream_truncated && parser.is_header_done() && parser.need_eof() &&
      (request.body || parser.get().result_int() >= 400)) {
    error = {};
  }
  if (error == http::error::body_limit) throw TooLarge{"the response is larger than the size limit"};
  check(error, "reading the response");

  reusable_ = parser.keep_alive() && buffer.size() == 0;
  buffer.shrink_to_fit();
  Response response{.status = parser.get().result_int(), .body = std::move(parser.get().body())};
  response.bytes_received = response.body.size();
  for (const auto& field : parser.get()) response.headers.emplace_back(field.name_string(), field.value());
  if (!response.body.empty() && boost::beast::iequals(parser.get()[http::field::content_encoding], "gzip")) {
    response.body = gunzip(response.body, request.max_body);
  }
  response.body.reserve(response.body.size() + body_padding);
  co_return response;
}

}  // namespace weir::net
