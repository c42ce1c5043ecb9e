#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::net {

/// No usable response. The message holds no URL, since a URL may hold a secret.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The first value under this name, in any letter case.
[[nodiscard]] std::optional<std::string_view> find_header(const Headers& headers, std::string_view name);

struct Request {
  std::string url;
  Headers headers;
  /// One deadline over DNS, connecting, redirects and the whole body.
  std::chrono::steady_clock::duration timeout = std::chrono::seconds{5};
  /// For the body as sent, and again once inflated.
  std::size_t max_body = std::size_t{16} * 1024 * 1024;
  /// Makes it a POST.
  std::optional<std::string> body;
  /// The server sees it once at most: it has a connection of its own, so it is never resent, and no redirect is
  /// followed. For calls that are counted.
  bool single = false;
};

struct ServerRequest {
  std::string method;
  /// The path and the query's keys and values are unescaped. The values of a repeated key are joined with commas.
  std::string path;
  std::map<std::string, std::string, std::less<>> query;
  Headers headers;
  std::string body;
  bool wants_websocket = false;
};

class Feed;

struct Response {
  unsigned status = 200;
  Headers headers;
  std::string body;
  /// For a client: the size of the body before it was inflated.
  std::size_t bytes_received = 0;
  /// For a server: a body without end, or with status 101, the frames of a WebSocket.
  std::shared_ptr<Feed> feed;
};

[[nodiscard]] Response plain_text(unsigned status, std::string line);

/// Spare capacity behind each body that the client returns, so that a SIMD parser can read it where it lies.
inline constexpr std::size_t body_padding = 64;

/// The wait that a Retry-After header asks for, as seconds or as a date.
[[nodiscard]] std::optional<std::chrono::seconds> retry_after(const Headers& headers,
                                                              std::chrono::system_clock::time_point now);

/// Throws `Error` if the data is damaged or would inflate past `limit`.
[[nodiscard]] std::string gunzip(std::string_view compressed, std::size_t limit);

}  // namespace weir::net
