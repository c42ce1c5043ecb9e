#include "csv.hpp"

#include <algorithm>

#include "weir/model/text.hpp"

namespace weir::watch {

std::vector<CsvRow> read_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  CsvRow row{.line = 1};
  std::string cell;
  std::size_t line = 1;
  bool blank = true;
  const auto end_cell = [&] {
    row.cells.emplace_back(model::trim(cell));
    cell.clear();
    blank = true;
  };
  const auto end_row = [&] {
    end_cell();
    if (!std::ranges::all_of(row.cells, &std::string::empty)) rows.push_back(std::move(row));
    row = {.line = line};
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const std::string_view next = text.substr(i + 1, 1);
    if (c == '\r' && next == "\n") continue;
    const bool ends_line = c == '\n' || c == '\r';
    line += ends_line ? 1 : 0;
    if (c == '"' && row.unclosed && next == "\"") {
      cell += text[i++];
    } else if (c == '"' && (row.unclosed || blank)) {
      row.unclosed = !row.unclosed;
    } else if (ends_line && !row.unclosed) {
      end_row();
    } else if (c == separator && !row.unclosed) {
      end_cell();
    } else {
      cell += c;
      blank = blank && c == ' ';
    }
  }
  end_row();
  return rows;
}

}  // namespace weir::watch
