#include "tls_session.hpp"

#include <csignal>

#include <boost/asio/ssl/error.hpp>

#include "weir/net/http.hpp"

namespace weir::net {

namespace asio = boost::asio;

TlsSession::TlsSession(Socket& socket, asio::ssl::context& context)
    : socket_{socket}, ssl_{SSL_new(context.native_handle()), SSL_free} {
  // OpenSSL writes without MSG_NOSIGNAL.
  [[maybe_unused]] static const auto earlier_handler = std::signal(SIGPIPE, SIG_IGN);
  if (!ssl_ || SSL_set_fd(ssl_.get(), socket.native_handle()) != 1) throw Error{"cannot start a TLS session"};
  socket.non_blocking(true);
  SSL_set_mode(ssl_.get(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_set_read_ahead(ssl_.get(), 1);
  SSL_set_default_read_buffer_len(ssl_.get(), largest_transfer);
  SSL_is_server(ssl_.get()) == 1 ? SSL_set_accept_state(ssl_.get()) : SSL_set_connect_state(ssl_.get());
}

TlsSession::Result TlsSession::handshake() {
  return attempt([this](std::size_t& /*bytes*/) { return SSL_do_handshake(ssl_.get()); });
}

TlsSession::Result TlsSession::read(asio::mutable_buffer room) {
  // OpenSSL gives one record at a time.
  std::size_t filled = 0;
  while (!read_error_ && room.size() > 0) {
    const Result record =
        attempt([&](std::size_t& bytes) { return SSL_read_ex(ssl_.get(), room.data(), room.size(), &bytes); });
    if (record.wait && filled == 0) return record;
    read_error_ = record.error;
    filled += record.bytes;
    room += record.bytes;
    if (record.wait || SSL_has_pending(ssl_.get()) == 0) break;
  }
  return filled > 0 ? Result{.bytes = filled} : Result{.error = read_error_};
}

TlsSession::Result TlsSession::write(const std::string& bytes) {
  if (bytes.empty()) return {};
  return attempt([&](std::size_t& written) { return SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &written); });
}

TlsSession::Result TlsSession::attempt(const std::function<int(std::size_t&)>& call) {
  // A closed socket's number may be another's by now.
  if (!socket_.is_open()) return {.error = asio::error::operation_aborted};
  ERR_clear_error();
  errno = 0;
  std::size_t bytes = 0;
  const int returned = call(bytes);
  const int system_error = errno;
  const int outcome = SSL_get_error(ssl_.get(), returned);
  if (outcome == SSL_ERROR_NONE) return {.bytes = bytes};
  if (outcome == SSL_ERROR_WANT_READ) return {.wait = Socket::wait_read};
  if (outcome == SSL_ERROR_WANT_WRITE) return {.wait = Socket::wait_write};
  if (outcome == SSL_ERROR_ZERO_RETURN) return {.error = asio::error::eof};
  if (outcome == SSL_ERROR_SYSCALL && system_error != 0)
    return {.error = {system_error, boost::system::system_category()}};
  const unsigned long cause = ERR_get_error();
  if (cause == 0 || ERR_GET_REASON(cause) == SSL_R_UNEXPECTED_EOF_WHILE_READING)
    return {.error = asio::ssl::error::stream_truncated};
  return {.error = {static_cast<int>(cause), asio::error::get_ssl_category()}};
}

}  // namespace weir::net
