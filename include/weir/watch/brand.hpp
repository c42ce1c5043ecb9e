#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weir::watch {

enum class Strictness : std::uint8_t {
  /// Context is needed where the brand is short or a common word.
  normal,
  /// Context is always needed.
  strict,
  /// Any name that contains the brand is a finding.
  loose,
};
inline constexpr std::array strictness_names{"normal", "strict", "loose"};

struct Brand {
  /// Its name and then its aliases, each from `parse_brand`.
  std::vector<std::string> spellings;
  Strictness strictness = Strictness::normal;
  /// Each from `parse_exception`: a domain's tree if it has a dot, and otherwise a word.
  std::vector<std::string> exceptions;

  auto operator<=>(const Brand&) const = default;
};

/// Its letters and digits, without case or accents. Of a domain, those of the label that was registered. Throws
/// `InvalidItem`, as do the two below.
[[nodiscard]] std::string parse_brand(std::string_view text);
[[nodiscard]] std::string parse_exception(std::string_view text);
[[nodiscard]] std::string parse_lure(std::string_view text);

}  // namespace weir::watch
