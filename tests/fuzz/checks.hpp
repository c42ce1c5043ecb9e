#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "weir/model/certificate.hpp"

namespace weir::fuzz {

/// Aborts unless it holds, so that libFuzzer keeps the input.
void require(bool holds, std::string_view invariant);

/// Valid UTF-8 without NUL, as PostgreSQL demands.
[[nodiscard]] bool is_text(std::string_view bytes);

void check_names(std::span<const std::string> names);
/// Reads its names and describes it. Neither may throw, however damaged it is.
void check_certificate(const model::TbsCertificate& tbs);

/// Nothing if `parse` throws `Refusal`. Any other exception is a finding.
template <class Refusal, class Parse>
[[nodiscard]] std::optional<std::invoke_result_t<Parse>> attempt(const Parse& parse) {
  try {
    return parse();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace weir::fuzz
