#pragma once

#include "sim/services/shodan.hpp"

namespace weir::sim {

// These return JSON as text, since Shodan's holds what no JSON library writes: a 128-bit integer and a lone surrogate.

[[nodiscard]] std::string banner_text(const IndexedHost& host, const Port& port, std::uint64_t call_number);
[[nodiscard]] std::string host_text(const IndexedHost& host, bool minify, std::uint64_t call_number);
/// As InternetDB has it.
[[nodiscard]] std::string summary_text(const IndexedHost& host);

}  // namespace weir::sim
