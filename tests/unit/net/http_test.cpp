#include <latch>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/simulator.hpp"
#include "support/event_loop.hpp"
#include "support/scratch.hpp"
#include "weir/net/http_client.hpp"
#include "weir/net/http_server.hpp"

namespace weir::net {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::use_awaitable;
using asio::ip::tcp;
using runtime::Task;
using testing::HasSubstr;

const char* const fine = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

class HttpTest : public testing::Test {
 protected:
  using Script = std::function<Task<>(std::shared_ptr<tcp::socket>)>;

  void spawn(Task<> task) {
    asio::co_spawn(loop.executor(), std::move(task), [](const std::exception_ptr& /*peer left*/) {});
  }

  /// A raw server that runs `script` on each connection.
  std::string serve(Script each) {
    script = std::move(each);
    spawn(accept());
    return fmt::format("http://127.0.0.1:{}/", acceptor.local_endpoint().port());
  }

  /// Answers `count` requests on each connection with these bytes, then closes it.
  std::string serve(const std::string& bytes, int count = 1) {
    return serve([=, this](const auto& socket) { return reply(socket, bytes, count); });
  }

  Task<> accept() {
    for (;;) {
      auto socket = std::make_shared<tcp::socket>(co_await acceptor.async_accept(use_awaitable));
      ++connections;
      spawn(script(socket));
    }
  }

  Task<> reply(std::shared_ptr<tcp::socket> socket, std::string bytes, int count) {
    while (count-- > 0) {
      last_request.clear();
      co_await asio::async_read_until(*socket, asio::dynamic_buffer(last_request), "\r\n\r\n", use_awaitable);
      co_await asio::async_write(*socket, asio::buffer(bytes), use_awaitable);
    }
  }

  Task<> drip(std::shared_ptr<tcp::socket> socket) {
    co_await reply(socket, "HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n", 1);
    for (asio::steady_timer timer{loop.executor()};; timer.expires_after(5ms)) {
      co_await timer.async_wait(use_awaitable);
      co_await asio::async_write(*socket, asio::buffer("x", 1), use_awaitable);
    }
  }

  Task<> read_hello(std::shared_ptr<tcp::socket> socket) {
    last_request.resize(4096);
    co_await socket->async_read_some(asio::buffer(last_request), use_awaitable);
  }

  static Task<> pump(std::shared_ptr<tcp::socket> from, std::shared_ptr<tcp::socket> to) {
    for (std::array<char, 4096> block{};;) {
      const std::size_t size = co_await from->async_read_some(asio::buffer(block), use_awaitable);
      co_await asio::async_write(*to, asio::buffer(block, size), use_awaitable);
    }
  }

  Task<> tunnel(std::shared_ptr<tcp::socket> socket, std::uint16_t port) {
    co_await reply(socket, "HTTP/1.1 200 Connection established\r\n\r\n", 1);
    const auto upstream = std::make_shared<tcp::socket>(loop.executor());
    upstream->connect({asio::ip::address_v4::loopback(), port});
    spawn(pump(socket, upstream));
    spawn(pump(upstream, socket));
  }

  /// Answers over TLS with the status in the path and no length, and closes without close_notify.
  static Task<> reply_and_truncate(std::shared_ptr<tcp::socket> socket, ServerIdentity identity) {
    asio::ssl::context context{asio::ssl::context::tls_server};
    context.use_certificate_chain(asio::buffer(identity.chain_pem));
    context.use_private_key(asio::buffer(identity.key_pem), asio::ssl::context::pem);
    asio::ssl::stream<tcp::socket&> stream{*socket, context};
    co_await stream.async_handshake(asio::ssl::stream_base::server, use_awaitable);
    std::string request;
    co_await asio::async_read_until(stream, asio::dynamic_buffer(request), "\r\n\r\n", use_awaitable);
    const std::string response = fmt::format("HTTP/1.1 {} X\r\n\r\n", request.substr(request.find('/') + 1, 3));
    co_await asio::async_write(stream, asio::buffer(response), use_awaitable);
  }

  static Task<Response> echo_path(ServerRequest request) { co_return Response{.body = request.path}; }

  /// A TLS server for these names, and a client that trusts it.
  std::uint16_t serve_tls(const std::string& names) {
    const ServerIdentity identity = sim::make_identity(names);
    settings.ca_bundle = scratch.write("ca.pem", identity.chain_pem);
    return server.emplace(loop.executor(), ServerSettings{.listen = {"127.0.0.1", 0}, .tls = identity}, echo_path)
        .address()
        .port;
  }

  Response get(const Request& request) {
    if (!client) client.emplace(network.emplace(settings, lookup), loop.executor());
    return loop.finish(client->get(request));
  }

  std::string error_of(const Request& request) {
    try {
      return "HTTP " + std::to_string(get(request).status);
    } catch (const Error& error) {
      return error.what();
    }
  }

  test::Scratch scratch;
  test::EventLoop loop;
  tcp::acceptor acceptor{loop.executor(), {asio::ip::address_v4::loopback(), 0}};
  Script script;
  int connections = 0;
  std::string last_request;
  std::optional<HttpServer> server;
  NetworkSettings settings;
  Resolver::Lookup lookup = [](const std::string& /*host*/) { return Resolver::Answer{.addresses = {"127.0.0.1"}}; };
  std::optional<Network> network;
  std::optional<HttpClient> client;
};

TEST_F(HttpTest, ReusesAConnectionAndReplacesOneThatTheServerClosed) {
  const std::string url = serve(fine, 2);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(get({url}).body, "ok");
  EXPECT_EQ(connections, 2);
}

TEST_F(HttpTest, ReadsChunksAfterAnInterimResponse) {
  EXPECT_EQ(get({serve("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
                       "chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n")})
                .body,
            "ok");
}

TEST_F(HttpTest, ACutBodyIsAnError) {
  EXPECT_THAT(error_of({serve("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nok")}), HasSubstr("partial message"));
}

TEST_F(HttpTest, ABodyPastTheLimitIsRefusedFromItsHeader) {
  EXPECT_THAT(error_of({serve("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\nok")}), HasSubstr("size limit"));
}

TEST_F(HttpTest, GzipIsInflatedUpToTheLimit) {
  sim::Simulator simulator;
  sim::Log& log = simulator.add_log("log", model::LogProtocol::rfc6962);
  log.grow(100);
  const std::string url = simulator.url() + "/log/ct/v1/get-entries?start=0&end=99";
  const std::string plain = get({url}).body;
  log.behave({.gzip = 1});
  EXPECT_EQ(get({.url = url, .max_body = plain.size()}).body, plain);
  EXPECT_THAT(error_of({.url = url, .max_body = plain.size() - 1}), HasSubstr("inflates past"));
}

TEST_F(HttpTest, ABodyWithoutALengthIsCutAtTheLimit) {
  EXPECT_THAT(error_of({.url = serve("HTTP/1.1 200 OK\r\n\r\n" + std::string(5000, 'x')), .max_body = 4999}),
              HasSubstr("size limit"));
}

TEST(Gunzip, AFalseSizeInTheTrailerDoesNotGetPastTheLimit) {
  sim::Log log{"log", model::LogProtocol::tiled, {}, {}};
  log.grow(256);
  log.behave({.gzip = 1, .bloat_every = 1, .bloat_mb = 10});
  std::string bomb = log.serve("tile/data/000", {}, false, "").body;
  bomb.replace(bomb.size() - 2, 2, 2, '\0');
  EXPECT_THROW(std::ignore = gunzip(bomb, 1'000'000), Error);
}

TEST_F(HttpTest, TheDeadlineCoversADripFedBody) {
  EXPECT_EQ(error_of({.url = serve([this](const auto& socket) { return drip(socket); }), .timeout = 200ms}),
            "timed out reading the response");
}

TEST_F(HttpTest, AHangingLookupTimesOutAndDelaysNoOtherName) {
  const auto release = std::make_shared<std::latch>(1);
  lookup = [release, answer = lookup](const std::string& host) {
    if (host == "hangs.invalid") release->wait();
    return answer(host);
  };
  const auto port = serve_tls("DNS:works.invalid");
  EXPECT_EQ(error_of({.url = "https://hangs.invalid/", .timeout = 100ms}), "timed out looking up hangs.invalid");
  EXPECT_EQ(get({fmt::format("https://works.invalid:{}/x", port)}).body, "/x");
  release->count_down();
}

TEST_F(HttpTest, TlsRefusesATrustedCertificateForAnotherName) {
  const auto port = serve_tls("DNS:right.invalid");
  EXPECT_THAT(error_of({fmt::format("https://wrong.invalid:{}/", port)}), HasSubstr("hostname mismatch"));
  EXPECT_THAT(error_of({fmt::format("https://127.0.0.1:{}/", port)}), HasSubstr("IP address mismatch"));
}

TEST_F(HttpTest, AMissingCloseNotifyFailsASuccessButNotAnErrorStatus) {
  const ServerIdentity identity = sim::make_identity("IP:127.0.0.1");
  settings.ca_bundle = scratch.write("ca.pem", identity.chain_pem);
  const std::string url =
      serve([=](const auto& socket) { return reply_and_truncate(socket, identity); }).insert(4, "s");
  EXPECT_EQ(error_of({url + "404"}), "HTTP 404");
  EXPECT_THAT(error_of({url + "200"}), HasSubstr("stream truncated"));
}

TEST_F(HttpTest, TlsRefusesAnUntrustedChain) {
  const auto port = serve_tls("IP:127.0.0.1");
  settings.ca_bundle.clear();
  EXPECT_THAT(error_of({fmt::format("https://127.0.0.1:{}/", port)}), HasSubstr("is not trusted"));
}

TEST_F(HttpTest, TlsNamesTheServerInItsHello) {
  serve([this](const auto& socket) { return read_hello(socket); });
  EXPECT_THAT(error_of({fmt::format("https://named.invalid:{}/", acceptor.local_endpoint().port())}),
              HasSubstr("TLS handshake"));
  EXPECT_THAT(last_request, HasSubstr("named.invalid"));
}

TEST_F(HttpTest, TunnelsThroughAProxyWithItsCredentials) {
  const auto port = serve_tls("DNS:behind.invalid");
  const std::string proxy = serve([=, this](const auto& socket) { return tunnel(socket, port); });
  settings.proxy = {"http://user:p%40ss@" + proxy.substr(proxy.find("127")), "other.invalid"};
  EXPECT_EQ(get({"https://behind.invalid/x"}).body, "/x");
  EXPECT_THAT(last_request,
              testing::AllOf(testing::StartsWith("CONNECT behind.invalid:443 "), HasSubstr("Basic dXNlcjpwQHNz")));
}

TEST_F(HttpTest, LeavesItsOriginNeitherByRedirectNorInPlainText) {
  EXPECT_THAT(error_of({serve("HTTP/1.1 302 Found\r\nLocation: http://127.0.0.2:1/\r\nContent-Length: 0\r\n\r\n")}),
              HasSubstr("not a configured source"));
  EXPECT_THAT(error_of({"http://plain.invalid/"}), HasSubstr("only for loopback"));
}

TEST_F(HttpTest, FollowsAFewRedirectsWithinItsOrigin) {
  EXPECT_EQ(error_of({serve("HTTP/1.1 301 Moved\r\nLocation: /again\r\nContent-Length: 0\r\n\r\n")}),
            "too many redirects");
  EXPECT_THAT(last_request, testing::StartsWith("GET /again "));
}

TEST(ProxyRules, ExceptionsAreSuffixesOnLabelBoundariesPortsOrNetworks) {
  const ProxyRules rules{"proxy.invalid:3128", ".a.invalid, B.invalid,c.invalid:8443,192.0.2.0/24"};
  for (const char* direct : {"https://a.invalid", "https://x.b.invalid", "https://c.invalid:8443", "https://192.0.2.7",
                             "http://localhost"}) {
    EXPECT_EQ(rules.proxy_for(Url::parse(direct)), nullptr) << direct;
  }
  for (const char* proxied : {"https://nota.invalid", "https://c.invalid", "https://198.51.100.7"}) {
    EXPECT_NE(rules.proxy_for(Url::parse(proxied)), nullptr) << proxied;
  }
  EXPECT_EQ(ProxyRules("proxy.invalid", "*").proxy_for(Url::parse("https://a.invalid")), nullptr);
}

TEST_F(HttpTest, AConnectionOutlastsTheDeadlineOfItsLastRequest) {
  const std::string url = serve(fine, 2);
  EXPECT_EQ(get({.url = url, .timeout = 1s}).body, "ok");
  asio::steady_timer past_the_deadline{loop.executor(), 1s};
  loop.finish(past_the_deadline.async_wait(use_awaitable));
  EXPECT_EQ(get({.url = url}).body, "ok");
  EXPECT_EQ(connections, 1);
}

TEST_F(HttpTest, ACountedCallHasAConnectionOfItsOwnAndFollowsNoRedirect) {
  const std::string url = serve("HTTP/1.1 302 Found\r\nLocation: /next\r\nContent-Length: 0\r\n\r\n", 2);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(get({.url = url, .single = true}).status, 302);
  EXPECT_EQ(connections, 2);
}

}  // namespace
}  // namespace weir::net
