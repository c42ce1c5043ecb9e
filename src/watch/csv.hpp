#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weir::watch {

struct CsvRow {
  std::size_t line = 0;
  /// Trimmed.
  std::vector<std::string> cells;
  /// A quote in it is never closed, so it has swallowed the rest of the file.
  bool unclosed = false;

  /// Empty past the row's end.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view{};
  }
};

/// With quotes as in RFC 4180, and any line ending. Rows of empty cells are left out.
[[nodiscard]] std::vector<CsvRow> read_csv(std::string_view text, char separator);

}  // namespace weir::watch
