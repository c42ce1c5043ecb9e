#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "weir/runtime/rate_limiter.hpp"

/// Quantities as people write them. Each throws `std::invalid_argument` saying how to write one.
namespace weir::operations {

/// "500ms", "1.5 s", "1m30s", "2 hours". At most a year.
[[nodiscard]] runtime::Duration parse_duration(std::string_view text);
/// Seconds since 1970, from "2027-01-31", "2027-01-31 14:00", ISO 8601, or a duration before `now`. Without a zone,
/// UTC.
[[nodiscard]] std::int64_t parse_moment(std::string_view text, std::int64_t now);
/// "1000/s", "60/min", "5/10s".
[[nodiscard]] runtime::Rate parse_rate(std::string_view text);
/// "512kB", "32MB", "1GiB".
[[nodiscard]] std::size_t parse_size(std::string_view text);
/// Bytes in a period: "5MB/s", "40 Mbit/s", "200GB/day".
[[nodiscard]] runtime::Rate parse_bandwidth(std::string_view text);
/// "90d", "2 years", or "forever", which gives nothing.
[[nodiscard]] std::optional<std::chrono::seconds> parse_age(std::string_view text);

}  // namespace weir::operations
