#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "weir/model/json.hpp"
#include "weir/sources/service.hpp"

/// What adapters share in reading responses and queries.
namespace weir::sources {

using model::Field;
using model::Job;
using model::Json;
using model::Node;
using model::Observation;
using model::OrderedJson;
using Coverage = Observation::Coverage;

inline constexpr std::chrono::seconds search_timeout{60};

/// The body, if it is JSON and small enough to be an error; otherwise null.
[[nodiscard]] Json error_body(const net::Response& response);

/// With the status and the service's own words.
[[nodiscard]] Verdict make_failure(FailureKind kind, const net::Response& response, std::string_view message = {});

/// For what a service gives no meaning of its own. A page of HTML or an empty body is never an answer.
[[nodiscard]] Verdict usual_verdict(const net::Response& response, std::string_view message = {});

/// Throws `model::Malformed` saying what the response lacks.
void require(bool present, std::string_view what);

/// The value, or else `std::invalid_argument` saying what is wanted.
[[nodiscard]] std::string understood(std::optional<std::string> value, std::string_view wanted);

}  // namespace weir::sources
