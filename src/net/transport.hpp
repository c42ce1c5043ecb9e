#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>

#include "tls_session.hpp"

namespace weir::net {

/// A TCP connection, with or without TLS, as one stream type: Beast's algorithms are then compiled only once.
/// Own it through a `shared_ptr`, and use it from its executor's strand.
class Transport : public std::enable_shared_from_this<Transport> {
 public:
  using executor_type = boost::asio::any_io_executor;
  using Socket = boost::asio::ip::tcp::socket;
  using TimePoint = std::chrono::steady_clock::time_point;

  explicit Transport(Socket socket) : socket_{std::move(socket)}, deadline_{socket_.get_executor()} {}

  executor_type get_executor() { return socket_.get_executor(); }
  Socket& socket() { return socket_; }
  boost::beast::flat_buffer& buffer() { return buffer_; }
  TlsSession& add_tls(boost::asio::ssl::context& context) { return tls_.emplace(socket_, context); }

  /// Closes the connection at `when`, whatever it is doing. Replaces the earlier deadline.
  void expire_at(TimePoint when) {
    deadline_.expires_at(when);
    deadline_.async_wait([weak = weak_from_this()](boost::system::error_code /*cancelled*/) {
      if (const auto self = weak.lock(); self && self->expired()) self->close();
    });
  }

  [[nodiscard]] bool expired() const { return deadline_.expiry() <= std::chrono::steady_clock::now(); }

  void close() {
    boost::system::error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  // NOLINTBEGIN(misc-no-recursion): a completion handler starts the next operation
  template <class Buffers, class Handler>
  auto async_read_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_read_some(buffers, std::forward<Handler>(handler));
    return socket_.async_read_some(buffers, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  auto async_write_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_write_some(buffers, std::forward<Handler>(handler));
    return socket_.async_write_some(buffers, std::forward<Handler>(handler));
  }
  // NOLINTEND(misc-no-recursion)

 private:
  /// Also bounds a chunk header, which Beast does not.
  static constexpr std::size_t buffer_limit = std::size_t{128} * 1024;

  Socket socket_;
  std::optional<TlsSession> tls_;
  boost::asio::steady_timer deadline_;
  boost::beast::flat_buffer buffer_{buffer_limit};
};

}  // namespace weir::net
