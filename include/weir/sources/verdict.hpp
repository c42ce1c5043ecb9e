#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <utility>

#include "weir/model/job.hpp"
#include "weir/runtime/time.hpp"

namespace weir::sources {

/// Each `model::Reply` but `answer`.
enum class FailureKind : std::uint8_t {
  throttled = std::to_underlying(model::Reply::throttled),
  outage = std::to_underlying(model::Reply::outage),
  quota_spent = std::to_underlying(model::Reply::quota_spent),
  bad_credentials = std::to_underlying(model::Reply::bad_credentials),
  bad_input = std::to_underlying(model::Reply::bad_input),
};

struct CallFailure {
  FailureKind kind = FailureKind::outage;
  std::string error;
  /// How long the source is known to stay shut.
  std::optional<runtime::Duration> pause;
  /// The outage may be the question's own fault, so it is tried only a few times.
  bool suspect = false;
};

/// How a response is classified. A success carries no error, also when it says that the subject is not known.
using Verdict = std::expected<void, CallFailure>;

[[nodiscard]] inline model::Reply to_reply(const Verdict& verdict) {
  return verdict ? model::Reply::answer : static_cast<model::Reply>(verdict.error().kind);
}

/// Empty for a success.
[[nodiscard]] inline std::string get_error_text(const Verdict& verdict) { return verdict ? "" : verdict.error().error; }

}  // namespace weir::sources
