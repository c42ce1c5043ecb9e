#pragma once

#include <memory>

#include <boost/asio/awaitable.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "transport.hpp"
#include "weir/net/feed.hpp"

namespace weir::net {

using RequestMessage = boost::beast::http::request<boost::beast::http::string_body>;

[[nodiscard]] bool asks_for_websocket(const RequestMessage& request);

/// Accepts the upgrade and sends the feed until either side ends. It answers pings, and ignores messages.
[[nodiscard]] boost::asio::awaitable<void> serve_websocket(std::shared_ptr<Transport> transport, RequestMessage request,
                                                           std::shared_ptr<Feed> feed);

/// Gives up only on a client that takes nothing for a minute.
[[nodiscard]] boost::asio::awaitable<void> send_chunks(Transport& transport, const std::vector<Chunk>& chunks);

}  // namespace weir::net
