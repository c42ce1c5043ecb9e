#include "support/postgres_proxy.hpp"

#include <mutex>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

namespace weir::test {
namespace {

namespace asio = boost::asio;
using asio::use_awaitable;
using asio::ip::tcp;
using Local = asio::local::stream_protocol;

constexpr std::size_t block_size = 1U << 16U;

struct Link {
  tcp::socket client;
  Local::socket server;
  bool within = false;
  bool loses_reply = false;

  void close() {
    client.close();
    server.close();
  }
};

}  // namespace

class PostgresProxy::Parts {
 public:
  explicit Parts(const std::string& server_url) {
    const std::size_t host = server_url.find('/');
    server_ = {server_url.substr(host, server_url.find(' ') - host) + "/.s.PGSQL.5432"};
    asio::co_spawn(thread_, accept(), asio::detached);
  }

 private:
  friend class PostgresProxy;

  asio::awaitable<void> accept() {
    for (;;) {
      const auto link =
          std::make_shared<Link>(Link{co_await acceptor_.async_accept(use_awaitable), Local::socket{thread_}});
      link->client.set_option(tcp::no_delay{true});
      link->server.connect(server_);
      const auto close = [link](const std::exception_ptr& /*one side has gone*/) { link->close(); };
      asio::co_spawn(thread_, pass_requests(link), close);
      asio::co_spawn(thread_, pass_replies(link), close);
    }
  }

  /// libpq waits for each reply, and writes a statement's text first, so a block shows what is being asked.
  asio::awaitable<void> pass_requests(std::shared_ptr<Link> link) {
    for (std::string block(block_size, '\0');;) {
      const std::string_view request{block.data(),
                                     co_await link->client.async_read_some(asio::buffer(block), use_awaitable)};
      const Loss loss = inspect(*link, request);
      if (loss == Loss::request) co_return;
      if (loss == Loss::reply) link->loses_reply = true;
      co_await asio::async_write(link->server, asio::buffer(request), use_awaitable);
    }
  }

  static asio::awaitable<void> pass_replies(std::shared_ptr<Link> link) {
    for (std::string block(block_size, '\0');;) {
      const std::size_t size = co_await link->server.async_read_some(asio::buffer(block), use_awaitable);
      if (link->loses_reply) co_return;
      co_await asio::async_write(link->client, asio::buffer(block, size), use_awaitable);
    }
  }

  Loss inspect(Link& link, std::string_view request) {
    const auto has = [request](std::string_view text) { return request.contains(text); };
    const std::scoped_lock lock{mutex_};
    link.within = has(trap_.within) || (link.within && !has("BEGIN"));
    if (trap_.times == 0 || !link.within || !has(trap_.at)) return Loss::none;
    --trap_.times;
    if (trap_.sprung) trap_.sprung();
    return trap_.loss;
  }

  asio::thread_pool thread_{1};
  tcp::acceptor acceptor_{thread_, {asio::ip::address_v4::loopback(), 0}};
  std::uint16_t port_ = acceptor_.local_endpoint().port();
  Local::endpoint server_;
  std::mutex mutex_;
  Trap trap_{.times = 0};
};

PostgresProxy::PostgresProxy(const std::string& server_url)
    : server_url_{server_url}, parts_{std::make_unique<Parts>(server_url)} {}

PostgresProxy::~PostgresProxy() {
  parts_->thread_.stop();
  parts_->thread_.join();
}

std::string PostgresProxy::url() const {
  return fmt::format("{} host=127.0.0.1 port={} sslmode=disable gssencmode=disable", server_url_, parts_->port_);
}

void PostgresProxy::set(Trap trap) {
  const std::scoped_lock lock{parts_->mutex_};
  parts_->trap_ = std::move(trap);
}

bool PostgresProxy::trap_is_spent() const {
  const std::scoped_lock lock{parts_->mutex_};
  return parts_->trap_.times == 0;
}

}  // namespace weir::test
