#pragma once

#include <memory>
#include <string>

namespace weir::test {

/// A blocking WebSocket client. Beast checks each frame that it reads.
class StreamClient {
 public:
  /// Takes a ws:// URL.
  explicit StreamClient(const std::string& url);
  StreamClient(const StreamClient&) = delete;
  StreamClient& operator=(const StreamClient&) = delete;
  ~StreamClient();

  [[nodiscard]] std::string next();
  void ping();
  /// Those that `next` has come across.
  [[nodiscard]] unsigned pongs() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// A TCP connection, for requests that no client library would send.
class RawConnection {
 public:
  RawConnection(const std::string& url, const std::string& bytes);
  RawConnection(const RawConnection&) = delete;
  RawConnection& operator=(const RawConnection&) = delete;
  ~RawConnection();

  /// All that has come since the last call, up to and including `text`; or up to the end, if that comes first.
  [[nodiscard]] std::string read_through(const std::string& text);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::test
