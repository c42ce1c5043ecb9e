#include "support/stream_client.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "weir/net/url.hpp"

namespace weir::test {
namespace {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using asio::ip::tcp;

/// Each context takes three descriptors, and a test may open hundreds of connections.
asio::io_context& shared_context() {
  static asio::io_context context;
  return context;
}

net::Url connect(tcp::socket& socket, const std::string& url) {
  net::Url parsed = net::Url::parse("http" + url.substr(url.find("://")));
  socket.connect({asio::ip::make_address(parsed.authority.host), parsed.authority.port});
  return parsed;
}

}  // namespace

struct StreamClient::Parts {
  websocket::stream<tcp::socket, false> socket{shared_context()};
  unsigned pongs = 0;
};

StreamClient::StreamClient(const std::string& url) : parts_{std::make_unique<Parts>()} {
  const net::Url parsed = connect(parts_->socket.next_layer(), url);
  parts_->socket.control_callback([this](websocket::frame_type type, auto /*payload*/) {
    if (type == websocket::frame_type::pong) ++parts_->pongs;
  });
  parts_->socket.handshake(parsed.host_header, parsed.target);
}

StreamClient::~StreamClient() = default;

std::string StreamClient::next() {
  std::string message;
  auto buffer = asio::dynamic_buffer(message);
  parts_->socket.read(buffer);
  return message;
}

void StreamClient::ping() { parts_->socket.ping({}); }

unsigned StreamClient::pongs() const { return parts_->pongs; }

struct RawConnection::Parts {
  tcp::socket socket{shared_context()};
  std::string unread;
};

RawConnection::RawConnection(const std::string& url, const std::string& bytes) : parts_{std::make_unique<Parts>()} {
  connect(parts_->socket, url);
  asio::write(parts_->socket, asio::buffer(bytes));
}

RawConnection::~RawConnection() = default;

std::string RawConnection::read_through(const std::string& text) {
  boost::system::error_code ended;
  const std::size_t size = asio::read_until(parts_->socket, asio::dynamic_buffer(parts_->unread), text, ended);
  std::string taken = parts_->unread.substr(0, ended ? std::string::npos : size);
  parts_->unread.erase(0, taken.size());
  return taken;
}

}  // namespace weir::test
