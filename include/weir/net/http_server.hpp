#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <boost/asio/awaitable.hpp>

#include "weir/net/http.hpp"
#include "weir/net/server_settings.hpp"

namespace weir::net {

/// An HTTP/1.1 server. Each connection has a strand of its own, so the handler runs concurrently.
class HttpServer {
 public:
  using Handler = std::function<boost::asio::awaitable<Response>(ServerRequest)>;

  /// Listens at once, or throws `Error`. The handler's captures must live until the executor stops.
  HttpServer(const boost::asio::any_io_executor& executor, const ServerSettings& settings, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  [[nodiscard]] const Authority& address() const { return address_; }

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
  Authority address_;
};

}  // namespace weir::net
