#pragma once

#include <memory>
#include <utility>

#include <boost/asio/awaitable.hpp>

#include "weir/net/http.hpp"
#include "weir/net/network.hpp"

namespace weir::net {

/// An HTTP/1.1 client with a pool of idle connections. Use it from one strand; it must outlive its requests.
class HttpClient {
 public:
  HttpClient(Network& network, boost::asio::any_io_executor strand);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Returns a complete response of any status, or throws `Error`. Redirects are followed within one origin only.
  [[nodiscard]] boost::asio::awaitable<Response> get(Request request);

  /// Fails the requests in flight and closes every connection.
  void cancel();

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace weir::net
