#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace weir::app {

/// With thousands separators.
[[nodiscard]] std::string grouped(std::uint64_t number);
[[nodiscard]] std::string count_of(std::uint64_t number, std::string_view one, std::string_view many);
/// Such as "90s" or "3d".
[[nodiscard]] std::string time_text(std::int64_t seconds);

/// Prints members of objects in aligned columns, under their names. A column whose name ends in `_seconds` is shown as
/// a time.
class TablePrinter {
 public:
  TablePrinter(std::ostream& out, std::vector<std::string> columns)
      : out_{out}, columns_{std::move(columns)}, widths_(columns_.size()) {}

  /// A column widens if these `rows` need more room than the earlier ones.
  void print_rows(const nlohmann::ordered_json& rows);

 private:
  std::ostream& out_;
  std::vector<std::string> columns_;
  std::vector<std::size_t> widths_;
  bool has_heading_ = false;
};

void print_table(std::ostream& out, const nlohmann::ordered_json& rows, const std::vector<std::string>& columns);

/// A titled table on standard output, unless it has no rows.
void print_section(std::string_view title, const nlohmann::ordered_json& rows, const std::vector<std::string>& columns);

/// Prints each member of an object on a line of its own.
void print_fields(std::ostream& out, const nlohmann::ordered_json& object);

/// These print to standard output, and return the exit status for success. A note of no rows is not data.
int print_json(const nlohmann::ordered_json& value);
int print_list(const nlohmann::ordered_json& rows, bool json, const std::vector<std::string>& columns,
               std::string_view if_empty);

}  // namespace weir::app
