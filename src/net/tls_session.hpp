#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/compose.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/core/buffers_to_string.hpp>

namespace weir::net {

/// OpenSSL on the socket itself. Asio's own stream puts four 17 kB buffers between the two, which for the hundreds of
/// connections that the logs need was a fifth of the daemon's memory. The socket must outlive it.
class TlsSession {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  /// It is a client or a server as `context` is.
  TlsSession(Socket& socket, boost::asio::ssl::context& context);

  [[nodiscard]] SSL* native_handle() const { return ssl_.get(); }

  // NOLINTBEGIN(misc-no-recursion): a completion handler starts the next operation
  template <class Token>
  auto async_handshake(Token&& token) {
    return start([this] { return handshake(); }, std::forward<Token>(token));
  }

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    return start([this, room = boost::beast::buffers_front(buffers)] { return read(room); },
                 std::forward<Token>(token));
  }

  /// Joins the buffers, or each would be a record and a packet of its own.
  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    return start([this, bytes = boost::beast::buffers_to_string(
                            boost::beast::buffers_prefix(largest_transfer, buffers))] { return write(bytes); },
                 std::forward<Token>(token));
  }

 private:
  static constexpr std::size_t largest_transfer = std::size_t{64} * 1024;

  struct Result {
    boost::system::error_code error;
    std::size_t bytes = 0;
    /// Set if the step must be made again once the socket is ready.
    std::optional<Socket::wait_type> wait;
  };

  struct Operation {
    Socket* socket = nullptr;
    std::function<Result()> step;
    std::optional<Result> result;

    template <class Self>
    void operator()(Self& self, boost::system::error_code error = {}) {
      const bool is_first = !result;
      if (is_first || result->wait) result = error ? Result{.error = error} : step();
      if (result->wait) return socket->async_wait(*result->wait, std::move(self));
      if (is_first) return boost::asio::post(socket->get_executor(), std::move(self));
      self.complete(result->error, result->bytes);
    }
  };

  template <class Token>
  auto start(std::function<Result()> step, Token&& token) {
    return boost::asio::async_compose<Token, void(boost::system::error_code, std::size_t)>(
        Operation{.socket = &socket_, .step = std::move(step)}, token, socket_);
  }
  // NOLINTEND(misc-no-recursion)

  Result handshake();
  Result read(boost::asio::mutable_buffer room);
  Result write(const std::string& bytes);
  /// `call` returns as OpenSSL's functions do, and gives the bytes that it has moved.
  Result attempt(const std::function<int(std::size_t&)>& call);

  Socket& socket_;
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  /// Reported once the bytes that came before it have been.
  boost::system::error_code read_error_;
};

}  // namespace weir::net
