#include "weir/app/table.hpp"

#include <algorithm>
#include <cctype>
#include <iostream>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/json_text.hpp"
#include "weir/model/output.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

using Json = nlohmann::ordered_json;

std::string scalar_text(const Json& value) {
  if (value.is_null()) return "-";
  if (!value.is_string()) return model::printable(model::serialize_json(value), 300);
  std::string text = value.get<std::string>();
  if (constexpr std::string_view utc = "+00:00"; text.ends_with(utc))
    text.replace(text.size() - utc.size(), utc.size(), "Z");
  return model::printable(text, 300);
}

std::string cell_text(const Json& value) {
  if (!value.is_array()) return scalar_text(value);
  std::string text;
  for (const Json& element : value) text += (text.empty() ? "" : "; ") + scalar_text(element);
  return text;
}

constexpr std::string_view seconds_suffix = "_seconds";

std::size_t characters_in(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

std::string heading(std::string column) {
  if (column.ends_with(seconds_suffix)) column.resize(column.size() - seconds_suffix.size());
  for (char& c : column) c = c == '_' ? ' ' : static_cast<char>(std::toupper(c));
  return column;
}

}  // namespace

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (auto end = std::ssize(digits) - 3; end > 0; end -= 3) digits.insert(digits.begin() + end, ',');
  return digits;
}

std::string count_of(std::uint64_t number, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(number), number == 1 ? one : many);
}

std::string time_text(std::int64_t seconds) {
  for (const auto& [unit, length] : {std::pair{'d', 86400}, {'h', 3600}, {'m', 60}}) {
    if (seconds >= 2L * length) return fmt::format("{}{}", seconds / length, unit);
  }
  return fmt::format("{}s", seconds);
}

void TablePrinter::print_rows(const Json& rows) {
  std::vector<std::string> lines(rows.size() + 1);
  for (const auto& [column, width] : std::views::zip(columns_, widths_)) {
    std::vector<std::string> cells{heading(column)};
    for (const Json& row : rows) {
      const Json& value = row.at(column);
      cells.push_back(value.is_number() && column.ends_with(seconds_suffix) ? time_text(value) : cell_text(value));
    }
    const bool numeric = std::ranges::any_of(rows, [&](const Json& row) { return row.at(column).is_number(); });
    width = std::max(width, characters_in(std::ranges::max(cells, {}, characters_in)));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      lines[i] += numeric ? fmt::format("{:>{}}  ", cells[i], width) : fmt::format("{:<{}}  ", cells[i], width);
    }
  }
  for (const std::string& line : lines | std::views::drop(std::exchange(has_heading_, true) ? 1 : 0))
    out_ << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
}

void print_table(std::ostream& out, const Json& rows, const std::vector<std::string>& columns) {
  TablePrinter{out, columns}.print_rows(rows);
}

void print_section(std::string_view title, const Json& rows, const std::vector<std::string>& columns) {
  if (rows.empty()) return;
  std::cout << '\n' << title << '\n';
  print_table(std::cout, rows, columns);
}

void print_fields(std::ostream& out, const Json& object) {
  std::size_t width = 0;
  for (const auto& member : object.items()) width = std::max(width, member.key().size());
  for (const auto& member : object.items()) {
    out << fmt::format("{:<{}}  {}\n", heading(member.key()), width, cell_text(member.value()));
  }
}

int print_json(const Json& value) {
  std::cout << model::to_json_line(value) << '\n';
  return EXIT_SUCCESS;
}

int print_list(const Json& rows, bool json, const std::vector<std::string>& columns, std::string_view if_empty) {
  if (json) return print_json(rows);
  if (rows.empty()) {
    std::cerr << if_empty << '\n';
  } else {
    print_table(std::cout, rows, columns);
  }
  return EXIT_SUCCESS;
}

}  // namespace weir::app
