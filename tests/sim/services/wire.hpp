#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/json_text.hpp"
#include "weir/net/http.hpp"

namespace weir::sim {

[[nodiscard]] net::Response json_reply(const model::Json& value, unsigned status = 200,
                                       const char* type = "application/json");

/// As a proxy in front of a service would send.
[[nodiscard]] net::Response html_page(unsigned status, std::string_view title);

/// Leaves out empty parts.
[[nodiscard]] std::vector<std::string> split(std::string_view text, std::string_view separators);
/// The same in every run.
[[nodiscard]] std::uint32_t stable_number(std::string_view text);

[[nodiscard]] bool is_domain(std::string_view name);
[[nodiscard]] bool is_within(std::string_view name, std::string_view domain);

/// The usual spelling of an IPv4 or IPv6 address; empty for anything else.
[[nodiscard]] std::string canonical_address(std::string_view text);
/// 4 bytes or 16; none for what is not an address.
[[nodiscard]] std::string address_bytes(std::string_view text);
/// Where a name points unless a test says otherwise: somewhere in 198.51.100.0/24.
[[nodiscard]] std::string invented_address(std::string_view name);

[[nodiscard]] std::chrono::sys_days today();
/// A recent time that is later for each call, even within one second.
[[nodiscard]] std::chrono::sys_seconds volatile_time(std::uint64_t call_number);
/// In UTC, with the conversions of `strftime`.
[[nodiscard]] std::string format_time(std::chrono::sys_seconds time, const char* format = "%FT%T");

}  // namespace weir::sim
