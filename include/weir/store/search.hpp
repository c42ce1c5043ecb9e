#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "weir/store/reports.hpp"

/// A page of any search costs the same in a large archive as in a small one. Where no index helps, it covers only the
/// next stretch of rows, and so may be short or empty without being the last.
namespace weir::store {

enum class SearchBy : std::uint8_t { name, tree, substring, fingerprint, issuer };
inline constexpr std::array search_by_names{"name", "tree", "substring", "fingerprint", "issuer"};

struct Search {
  SearchBy by = SearchBy::substring;
  /// As it is stored: a name in lower-case ASCII, a fingerprint in lower-case hexadecimal.
  std::string text;
  std::size_t limit = 100;
};

/// The sort key of the last row that a page covered. Empty before the first.
using Position = std::vector<std::string>;

struct SearchPage {
  Report rows = Report::array();
  /// Absent after the last page.
  std::optional<Position> next;
};

/// By name and then newest first for a name or a tree; otherwise the last stored first.
[[nodiscard]] SearchPage search_certificates(Transaction& transaction, const Search& search, const Position& after);
[[nodiscard]] SearchPage search_entities(Transaction& transaction, const Search& search, const Position& after);
/// An empty `type` is any.
[[nodiscard]] SearchPage list_entities(Transaction& transaction, const std::string& type, std::size_t limit,
                                       const Position& after);

}  // namespace weir::store
