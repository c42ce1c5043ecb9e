#include "weir/watch/company_list.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "csv.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/watch/watch_item.hpp"

namespace weir::watch {
namespace {

using Rows = std::vector<CsvRow>;

constexpr std::size_t rows_searched_for_a_heading = 30;

/// Spreadsheets keep leading zeros as ="00064581", and lists have labels and remarks.
std::optional<std::string> id_in(std::string_view cell) {
  cell = model::take_until(cell, '#');
  if (const std::size_t colon = cell.find(':');
      colon != std::string_view::npos && model::fold(cell.substr(0, colon)).starts_with("ic")) {
    cell.remove_prefix(colon + 1);
  }
  return model::to_company_id(unwrap(cell.substr(cell.starts_with('=') ? 1 : 0)));
}

/// Row numbers and counts pass the check digit by chance, so short numbers prove nothing.
bool is_convincing(std::string_view cell) {
  const std::optional<std::string> id = id_in(cell);
  return id && model::has_check_digit(*id) && (!id->starts_with("0000") || cell.contains(*id));
}

/// It is no company number, but was probably meant as one.
bool is_mangled(std::string_view cell) {
  cell = model::take_until(cell, '#');
  if (cell.contains("E+0") || cell.contains("e+0")) return true;
  std::size_t run = 0;
  std::size_t digits = 0;
  for (const char c : cell) {
    if (c == ' ') continue;
    run = c >= '0' && c <= '9' ? run + 1 : 0;
    digits += run > 0 ? 1 : 0;
    if (run >= 5) return true;
  }
  // Such as 27.435.148 or 2743O148, but not a title with a date in it.
  return digits >= 6 && 4 * digits >= 3 * cell.size();
}

bool is_heading(std::string_view cell) {
  // The last is IČO in a Windows code page.
  constexpr std::array words{" ico ", " ic ", " identifikacni cislo ", " company id ", " company number ", " i o "};
  const std::string folded = ' ' + model::fold(cell) + ' ';
  return folded != " ic dph " && std::ranges::any_of(words, [&](const char* word) { return folded.contains(word); });
}

/// Spreadsheets write #N/A and #1 in cells, so a row that begins with one is not a remark.
bool is_remark(const CsvRow& row) {
  const std::string& first = row.cells.front();
  const bool is_cell = first.size() > 1 && !first.contains(' ') && !is_convincing(first.substr(1));
  return first.starts_with('#') && std::none_of(row.cells.begin() + 1, row.cells.end(), [&](const std::string& cell) {
           return is_heading(cell) || (is_cell && is_convincing(cell));
         });
}

/// Two stray quotes make one cell of all that lies between them.
bool hides_a_row(std::string_view cell) {
  if (!cell.contains('\n')) return false;
  for (std::size_t end = 0; !cell.empty(); cell.remove_prefix(std::min(end + 1, cell.size()))) {
    end = std::min(cell.find_first_of(";,|\t\n"), cell.size());
    if (end >= 8 && is_convincing(cell.substr(0, end))) return true;
  }
  return false;
}

struct Evidence {
  std::size_t numbers = 0;
  std::size_t convincing = 0;
  bool has_tax_prefix = false;
};

std::map<std::size_t, Evidence> weigh_columns(const Rows& rows) {
  std::map<std::size_t, Evidence> columns;
  for (const CsvRow& row : rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!id_in(row.cells[i])) continue;
      Evidence& evidence = columns[i];
      ++evidence.numbers;
      evidence.convincing += is_convincing(row.cells[i]) ? 1U : 0U;
      evidence.has_tax_prefix = evidence.has_tax_prefix || model::to_lower_ascii(row.cells[i]).starts_with("cz");
    }
  }
  return columns;
}

/// By the separator that brings out the most company numbers.
Rows read_rows(std::string_view text) {
  Rows best;
  std::optional<std::pair<std::size_t, std::size_t>> most;
  for (const char separator : {';', '\t', '|', ','}) {
    if (most && !text.contains(separator)) continue;
    Rows rows = read_csv(text, separator);
    std::erase_if(rows, is_remark);
    std::pair<std::size_t, std::size_t> found;
    for (const auto& [column, evidence] : weigh_columns(rows)) {
      found = {found.first + evidence.convincing, std::max(found.second, evidence.numbers)};
    }
    // A decimal comma must not pass for a separator by making one more number.
    if (found.first > 0) found.second = 0;
    if (most && found <= most) continue;
    most = found;
    best = std::move(rows);
  }
  return best;
}

class ListReader {
 public:
  ListReader(Rows rows, std::string_view origin)
      : rows_{std::move(rows)}, origin_{origin}, columns_{weigh_columns(rows_)} {}

  std::vector<std::string> read() {
    if (!rows_.empty() && rows_.back().unclosed) fail(rows_.back(), "a quote is opened here and never closed");
    std::vector<std::size_t> chosen = find_heading();
    const bool headed = !chosen.empty();
    if (!headed) chosen = likely_columns();
    if (chosen.size() > 1 && (headed || !is_bare_list())) {
      throw InvalidItem{fmt::format("{}: columns {} and {} could both be the companies to watch; head only one IČO",
                                    origin_, chosen[0] + 1, chosen[1] + 1)};
    }
    std::vector<std::string> ids;
    for (const CsvRow& row : rows_) {
      for (const std::size_t column : chosen) take(row, column, ids);
    }
    if (ids.empty()) throw InvalidItem{fmt::format("{}: no company number was found; head their column IČO", origin_)};
    return ids;
  }

 private:
  [[noreturn]] void fail(const CsvRow& row, std::string_view problem) const {
    throw InvalidItem{fmt::format("{}:{}: {}", origin_, row.line, problem)};
  }

  /// Drops the heading and what is above it. A title may mention IČO too, so the last one before any number counts.
  std::vector<std::size_t> find_heading() {
    std::vector<std::size_t> headed;
    std::ptrdiff_t first_of_data = 0;
    for (std::size_t i = 0; i < std::min(rows_.size(), rows_searched_for_a_heading); ++i) {
      const CsvRow& row = rows_[i];
      if (std::ranges::any_of(row.cells, is_convincing)) break;
      const bool is_alone = std::ranges::count_if(row.cells, std::not_fn(&std::string::empty)) == 1;
      std::vector<std::size_t> found;
      for (const auto& [column, evidence] : columns_) {
        if (is_heading(row.cell(column)) && !is_mangled(row.cell(column)) && (!is_alone || columns_.size() == 1))
          found.push_back(column);
      }
      if (found.empty()) continue;
      headed = std::move(found);
      heading_width_ = row.cells.size();
      first_of_data = static_cast<std::ptrdiff_t>(i + 1);
    }
    rows_.erase(rows_.begin(), rows_.begin() + first_of_data);
    return headed;
  }

  [[nodiscard]] std::vector<std::size_t> likely_columns() const {
    std::vector<std::size_t> likely;
    for (const auto& [column, evidence] : columns_) {
      if (2 * evidence.convincing >= evidence.numbers) likely.push_back(column);
    }
    // A tax number repeats the company number behind "CZ".
    const auto is_tax = [&](std::size_t column) { return columns_.at(column).has_tax_prefix; };
    if (!std::ranges::all_of(likely, is_tax)) std::erase_if(likely, is_tax);
    const bool one_column = std::ranges::all_of(rows_, [](const CsvRow& row) { return row.cell(1).empty(); });
    return likely.empty() && one_column ? std::vector<std::size_t>{0} : likely;
  }

  /// Numbers with separators between them, and nothing else.
  [[nodiscard]] bool is_bare_list() const {
    const bool bare = std::ranges::all_of(rows_, [](const CsvRow& row) {
      return std::ranges::all_of(row.cells, [](const std::string& cell) { return cell.empty() || id_in(cell); });
    });
    return bare && likely_columns().size() == columns_.size();
  }

  void take(const CsvRow& row, std::size_t column, std::vector<std::string>& ids) const {
    const std::string_view cell = row.cell(column);
    if (std::ranges::any_of(row.cells, hides_a_row)) fail(row, "a quote here runs on over the next company; close it");
    if (!is_convincing(cell) && row.cells.size() > heading_width_ &&
        is_convincing(row.cell(column + row.cells.size() - heading_width_))) {
      fail(row, "this row has more cells than the heading; put quotes around a name with a separator in it");
    }
    if (std::optional<std::string> id = id_in(cell)) {
      if (cell.size() <= 4 && !model::has_check_digit(*id))
        fail(row, fmt::format("{} looks like a count or a year; remove it, or write all 8 digits", cell));
      return ids.push_back(std::move(*id));
    }
    if (is_mangled(cell)) {
      fail(row, fmt::format("\"{}\" is not a company number (IČO), which has up to 8 digits; in a spreadsheet, format "
                            "the column as text",
                            model::printable(cell, 60)));
    }
    if ((!cell.empty() || row.cells.size() <= column) && std::ranges::any_of(row.cells, is_convincing)) {
      fail(row, fmt::format("the company number is not in column {}, as it is in the other rows", column + 1));
    }
  }

  Rows rows_;
  std::string_view origin_;
  std::map<std::size_t, Evidence> columns_;
  std::size_t heading_width_ = SIZE_MAX;
};

}  // namespace

std::vector<std::string> parse_company_list(std::string_view text, std::string_view origin) {
  if (text.contains('\0')) {
    throw InvalidItem{fmt::format("{}: this is not UTF-8 text; save it as CSV UTF-8", origin)};
  }
  return ListReader{read_rows(model::without_bom(text)), origin}.read();
}

}  // namespace weir::watch
