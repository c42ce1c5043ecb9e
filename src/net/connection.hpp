#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>

#include "weir/net/http_client.hpp"

namespace weir::net {

class Transport;

/// One client connection to one origin, directly or through the proxy.
class Connection {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  Connection(Network& network, const boost::asio::any_io_executor& strand);

  /// Connects first if it has not yet. Returns nothing if the server had closed a reused connection in the meantime.
  [[nodiscard]] boost::asio::awaitable<std::optional<Response>> get(const Url& url, const Request& request,
                                                                    TimePoint deadline);
  [[nodiscard]] bool reusable() const;
  /// Unless it is used before then.
  void close_at(TimePoint when);
  void cancel();

 private:
  boost::asio::awaitable<void> open(const Url& url);
  boost::asio::awaitable<std::vector<std::string>> resolve(const Authority& peer);
  boost::asio::awaitable<void> connect(const Authority& peer);
  boost::asio::awaitable<void> tunnel(const Url& proxy, const Authority& target);
  boost::asio::awaitable<void> handshake(const Authority& peer);
  boost::asio::awaitable<std::optional<Response>> exchange(const Url& url, const Request& request, bool reused);
  void check(boost::system::error_code error, const std::string& action) const;

  Network& network_;
  std::shared_ptr<Transport> transport_;
  std::shared_ptr<boost::asio::steady_timer> lookup_wait_;
  TimePoint deadline_;
  bool reusable_ = false;
  bool cancelled_ = false;
};

}  // namespace weir::net
