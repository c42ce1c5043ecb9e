#include "websocket.hpp"

#include <array>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace weir::net {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::use_awaitable;
using boost::system::error_code;
using std::chrono::steady_clock;

/// Beast pings half way through it.
constexpr std::chrono::seconds longest_silence{60};
constexpr std::size_t max_incoming_message = std::size_t{64} * 1024;

/// Lets writers take turns, so that a control frame never lands in the middle of the feed's frames.
struct Line {
  std::shared_ptr<Transport> transport;
  asio::steady_timer turn{transport->get_executor(), steady_clock::time_point::max()};
  bool sending = false;
};

/// It shares the line, since Beast's pings may outlive their WebSocket.
asio::awaitable<void> send(std::shared_ptr<Line> line, std::vector<Chunk> chunks) {
  for (error_code woken; line->sending;) co_await line->turn.async_wait(asio::redirect_error(use_awaitable, woken));
  const auto pass_turn = [](Line* used) {
    used->sending = false;
    used->turn.cancel();
  };
  const std::unique_ptr<Line, decltype(pass_turn)> turn{line.get(), pass_turn};
  line->sending = true;
  co_await send_chunks(*line->transport, chunks);
}

/// The line, as the stream under Beast's WebSocket.
class Wire {
 public:
  using executor_type = Transport::executor_type;

  explicit Wire(std::shared_ptr<Line> line) : line_{std::move(line)} {}

  executor_type get_executor() { return line_->transport->get_executor(); }
  void close() { line_->transport->close(); }

  // NOLINTBEGIN(misc-no-recursion): a completion handler starts the next operation
  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    line_->transport->async_read_some(buffers, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const auto chunk = std::make_shared<const std::string>(beast::buffers_to_string(buffers));
    asio::co_spawn(get_executor(), send(line_, {chunk}),
                   [done = std::forward<Handler>(handler), chunk](const std::exception_ptr& failure) mutable {
                     done(failure ? error_code{asio::error::broken_pipe} : error_code{}, chunk->size());
                   });
  }

  template <class Handler>
  friend void async_teardown(beast::role_type /*role*/, Wire& wire, Handler&& handler) {
    wire.close();
    asio::post(wire.get_executor(), beast::bind_front_handler(std::forward<Handler>(handler), error_code{}));
  }
  // NOLINTEND(misc-no-recursion)

  friend void beast_close_socket(Wire& wire) { wire.close(); }

 private:
  std::shared_ptr<Line> line_;
};

using WebSocket = beast::websocket::stream<Wire, false>;

/// Beast answers control frames only while a read is pending.
asio::awaitable<void> listen(std::shared_ptr<WebSocket> socket) {
  std::array<char, 512> ignored{};
  error_code error;
  while (!error) co_await socket->async_read_some(asio::buffer(ignored), asio::redirect_error(use_awaitable, error));
  socket->next_layer().close();
}

}  // namespace

bool asks_for_websocket(const RequestMessage& request) { return beast::websocket::is_upgrade(request); }

asio::awaitable<void> serve_websocket(std::shared_ptr<Transport> transport, RequestMessage request,
                                      std::shared_ptr<Feed> feed) {
  const auto line = std::make_shared<Line>(Line{.transport = transport});
  const auto socket = std::make_shared<WebSocket>(line);
  socket->set_option(beast::websocket::stream_base::timeout{
      .handshake_timeout = longest_silence, .idle_timeout = longest_silence, .keep_alive_pings = true});
  socket->set_option(beast::websocket::stream_base::decorator{
      [](beast::websocket::response_type& response) { response.set(beast::http::field::server, "weir"); }});
  socket->read_message_max(max_incoming_message);
  co_await socket->async_accept(request, use_awaitable);
  asio::co_spawn(transport->get_executor(), listen(socket), asio::detached);
  const std::unique_ptr<Transport, void (*)(Transport*)> closer{transport.get(),
                                                                [](Transport* open) { open->close(); }};
  for (auto chunks = co_await feed->next(); !chunks.empty() && socket->is_open(); chunks = co_await feed->next()) {
    co_await send(line, std::move(chunks));
    co_await asio::post(transport->get_executor(), use_awaitable);  // a pong that is waiting goes first
  }
}

asio::awaitable<void> send_chunks(Transport& transport, const std::vector<Chunk>& chunks) {
  std::vector<asio::const_buffer> buffers(chunks.size());
  std::ranges::transform(chunks, buffers.begin(), [](const Chunk& chunk) { return asio::buffer(*chunk); });
  const auto while_progressing = [&transport](error_code error, std::size_t /*sent*/) {
    transport.expire_at(steady_clock::now() + longest_silence);
    return error ? 0 : SIZE_MAX;
  };
  co_await asio::async_write(transport, buffers, while_progressing, use_awaitable);
}

void append_text_frame(std::string_view message, std::string& frames) {
  // RFC 6455, section 5.2. Beast would frame the message again for each client.
  constexpr char final_text = '\x81';
  std::size_t mark = message.size();
  unsigned width = 0;
  if (message.size() > UINT16_MAX) {
    mark = 127, width = 8;
  } else if (message.size() > 125) {
    mark = 126, width = 2;
  }
  frames += {final_text, static_cast<char>(mark)};
  while (width-- > 0) frames += static_cast<char>(message.size() >> (8 * width));
  frames += message;
}

}  // namespace weir::net
