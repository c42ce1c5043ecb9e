#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/awaitable.hpp>

namespace weir::net {

/// Bytes that any number of connections may be sending at once.
using Chunk = std::shared_ptr<const std::string>;

/// What a server goes on sending to one client. It is destroyed when the client has gone.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Called once the last chunks are sent, so a slow client only makes it be called less often. It should have
  /// something to send every few seconds, by which a dead connection is noticed. No chunks, or an exception, end it.
  virtual boost::asio::awaitable<std::vector<Chunk>> next() = 0;
};

/// A WebSocket's feed gives whole frames, so that a message is framed once for all of its clients.
void append_text_frame(std::string_view message, std::string& frames);

}  // namespace weir::net
