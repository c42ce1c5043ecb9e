#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "weir/store/sql.hpp"

namespace weir::store {

inline std::vector<std::string> first_column(const Rows& rows) {
  std::vector<std::string> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(row.text(0));
  return values;
}

template <std::integral Number = std::int64_t>
std::vector<Number> first_numbers(const Rows& rows) {
  std::vector<Number> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(row.number<Number>(0));
  return values;
}

}  // namespace weir::store
