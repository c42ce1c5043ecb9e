#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/log.hpp"

namespace weir::sim {

/// `bytes` behind their length, which takes `width` bytes.
[[nodiscard]] std::string prefixed(std::size_t width, std::string_view bytes);

/// Answers one request in the log's protocol, as a front end that knows of `size` entries. The log's lock is held.
class LogEndpoints {
 public:
  LogEndpoints(Log& log, std::uint64_t size, std::string origin) : log_{log}, size_{size}, origin_{std::move(origin)} {}

  [[nodiscard]] net::Response answer(std::string_view path, const net::ServerRequest& request);

 private:
  [[nodiscard]] net::Response answer_rfc6962(std::string_view call, const net::ServerRequest& request);
  [[nodiscard]] net::Response entries(std::uint64_t first, std::uint64_t last);
  [[nodiscard]] net::Response checkpoint() const;
  [[nodiscard]] net::Response tile(std::string_view path);

  [[nodiscard]] model::TreeHead head() const;
  [[nodiscard]] std::string signature(const model::TreeHead& head) const;
  [[nodiscard]] Log::Entry serve_entry(std::uint64_t index);

  Log& log_;
  std::uint64_t size_;
  std::string origin_;
};

}  // namespace weir::sim
