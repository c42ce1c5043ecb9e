#include "reading.hpp"

#include <fmt/format.h>

#include "weir/model/text.hpp"

namespace weir::sources {
namespace {

constexpr std::size_t max_error_size = 8000;

}  // namespace

Json error_body(const net::Response& response) {
  try {
    return response.body.size() <= max_error_size ? model::parse_json(response.body) : Json{};
  } catch (const model::Malformed&) {
    return {};
  }
}

Verdict make_failure(FailureKind kind, const net::Response& response, std::string_view message) {
  return std::unexpected{
      CallFailure{.kind = kind,
                  .error = fmt::format("HTTP {}{}{}", response.status, message.empty() ? "" : ": ", message),
                  .pause = net::retry_after(response.headers, std::chrono::system_clock::now())}};
}

Verdict usual_verdict(const net::Response& response, std::string_view message) {
  if (response.status != 200)
    return make_failure(response.status == 429 ? FailureKind::throttled : FailureKind::outage, response, message);
  const std::string_view body = model::trim(model::without_bom(response.body));
  if (body.empty()) return make_failure(FailureKind::outage, response, "the body is empty");
  if (body.starts_with('<')) return make_failure(FailureKind::outage, response, "a page of HTML instead of an answer");
  return {};
}

void require(bool present, std::string_view what) {
  if (!present) throw model::Malformed{fmt::format("the response has no {}", what)};
}

std::string understood(std::optional<std::string> value, std::string_view wanted) {
  if (!value) throw std::invalid_argument{fmt::format("write {}", wanted)};
  return std::move(*value);
}

}  // namespace weir::sources
