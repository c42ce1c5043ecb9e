#include "weir/net/http_server.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>

#include "lobby.hpp"
#include "websocket.hpp"

namespace weir::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::steady_clock;
using Parser = http::request_parser<http::string_body>;

constexpr std::uint64_t body_limit = std::uint64_t{64} * 1024;
constexpr std::size_t first_read = 2048;

/// What a connection needs. Each one holds a reference, which is also how they are counted.
struct Site {
  ServerSettings settings;
  HttpServer::Handler handler;
  std::optional<asio::ssl::context> tls;
  Lobby lobby;
};

asio::ssl::context tls_context(const ServerIdentity& identity) try {
  asio::ssl::context tls{asio::ssl::context::tls_server};
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_password_callback([](std::size_t /*size*/, auto /*purpose*/) { return std::string{}; });  // never prompts
  // In this order, OpenSSL drops a key that is not the certificate's, and the check below fails.
  tls.use_private_key(asio::buffer(identity.key_pem), asio::ssl::context::pem);
  tls.use_certificate_chain(asio::buffer(identity.chain_pem));
  if (SSL_CTX_check_private_key(tls.native_handle()) != 1) throw Error{"the key is not that of the certificate"};
  return tls;
} catch (const boost::system::system_error&) {
  throw Error{"the certificate and the key must both be in PEM form, and the key without a password"};
}

asio::awaitable<Response> answer(const Site& site, RequestMessage& message) {
  const auto target = boost::urls::parse_origin_form(message.target());
  if (!target) co_return plain_text(400, "invalid target");
  ServerRequest request{.method = message.method_string(),
                        .path = target->path(),
                        .body = std::move(message.body()),
                        .wants_websocket = asks_for_websocket(message)};
  for (const auto& parameter : target->params()) {
    if (parameter.key.empty()) continue;
    const auto [stored, is_first] = request.query.try_emplace(parameter.key, parameter.value);
    if (!is_first) stored->second += ',' + parameter.value;
  }
  for (const auto& field : message) request.headers.emplace_back(field.name_string(), field.value());
  try {
    co_return co_await site.handler(std::move(request));
  } catch (const std::exception&) {
    co_return plain_text(500, "internal error");
  }
}

Response refusal(error_code error) {
  if (error == http::error::body_limit) return plain_text(413, "the request's body is too large");
  if (error == http::error::header_limit) return plain_text(431, "the request's header is too large");
  return plain_text(400, "invalid request");
}

/// Throws if the client sends nothing.
asio::awaitable<error_code> receive(Site& site, std::shared_ptr<Transport> transport, Parser& parser) {
  const Lobby::Seat seat{site.lobby, transport};
  transport->expire_at(steady_clock::now() + site.settings.timeout);
  if (auto& buffer = transport->buffer(); buffer.size() == 0) {
    buffer.commit(co_await transport->async_read_some(buffer.prepare(first_read), use_awaitable));
  }
  transport->expire_at(steady_clock::now() + site.settings.request_timeout);
  parser.body_limit(body_limit);
  error_code error;
  co_await http::async_read(*transport, transport->buffer(), parser, asio::redirect_error(use_awaitable, error));
  transport->expire_at(steady_clock::time_point::max());
  co_return error;
}

asio::awaitable<void> serve(std::shared_ptr<Site> site, std::shared_ptr<Transport> transport) {
  transport->socket().set_option(tcp::no_delay{true});
  if (site->tls) {
    const Lobby::Seat seat{site->lobby, transport};
    transport->expire_at(steady_clock::now() + site->settings.request_timeout);
    co_await transport->add_tls(*site->tls).async_handshake(use_awaitable);
  }
  for (bool more = true; more;) {
    Parser parser;
    const error_code error = co_await receive(*site, transport, parser);
    Response response = refusal(error);
    if (!error) response = co_await answer(*site, parser.get());
    transport->expire_at(steady_clock::now() + site->settings.timeout);
    if (response.status == 101) co_return co_await serve_websocket(transport, parser.release(), response.feed);

    http::response<http::string_body> message;
    message.result(response.status);
    message.keep_alive(!error && parser.keep_alive() && !response.feed);
    if (!response.feed && response.status != 304) message.content_length(response.body.size());
    for (const auto& [name, value] : response.headers) message.set(name, value);
    const bool wants_body = parser.get().method() != http::verb::head;
    if (wants_body) message.body() = std::move(response.body);
    {
      const Lobby::Seat seat{site->lobby, transport};
      co_await http::async_write(*transport, message, use_awaitable);
    }
    while (response.feed && wants_body) {
      const std::vector<Chunk> chunks = co_await response.feed->next();
      if (chunks.empty()) break;
      co_await send_chunks(*transport, chunks);
    }
    more = message.keep_alive();
  }
}

}  // namespace

void ServerIdentity::validate() const { std::ignore = tls_context(*this); }

struct HttpServer::Listener {
  asio::any_io_executor pool;
  tcp::acceptor acceptor;
  std::shared_ptr<Site> site;

  static asio::awaitable<void> accept(std::shared_ptr<Listener> self) {
    asio::steady_timer pause{self->acceptor.get_executor()};
    while (self->acceptor.is_open()) {
      const asio::any_io_executor strand = asio::make_strand(self->pool);
      tcp::socket socket{strand};
      error_code error;
      co_await self->acceptor.async_accept(socket, asio::redirect_error(use_awaitable, error));
      if (error == asio::error::operation_aborted) co_return;
      if (error) {
        // Out of descriptors, most likely, and trying again at once would spin.
        pause.expires_after(std::chrono::milliseconds{100});
        co_await pause.async_wait(use_awaitable);
      } else if (std::cmp_less_equal(self->site.use_count(), self->site->settings.max_connections) ||
                 self->site->lobby.close_oldest()) {
        // A connection that fails concerns only its client.
        asio::co_spawn(strand, serve(self->site, std::make_shared<Transport>(std::move(socket))), asio::detached);
      }
    }
  }
};

HttpServer::HttpServer(const asio::any_io_executor& executor, const ServerSettings& settings, Handler handler) {
  auto site = std::make_shared<Site>();
  site->settings = settings;
  site->handler = std::move(handler);
  if (settings.tls) site->tls = tls_context(*settings.tls);
  try {
    const std::string host = settings.listen.host == "localhost" ? "127.0.0.1" : settings.listen.host;
    tcp::acceptor acceptor{asio::make_strand(executor),
                           tcp::endpoint{asio::ip::make_address(host), settings.listen.port}};
    address_ = {.host = host, .port = acceptor.local_endpoint().port()};
    listener_ = std::make_shared<Listener>(Listener{executor, std::move(acceptor), std::move(site)});
  } catch (const boost::system::system_error& error) {
    throw Error{"cannot listen on " + settings.listen.text() + ": " + error.code().message()};
  }
  asio::co_spawn(listener_->acceptor.get_executor(), Listener::accept(listener_), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): only if memory has run out
HttpServer::~HttpServer() {
  asio::post(listener_->acceptor.get_executor(), [listener = listener_] { listener->acceptor.close(); });
}

}  // namespace weir::net
