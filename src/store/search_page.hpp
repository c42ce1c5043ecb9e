#pragma once

#include <utility>

#include "weir/store/search.hpp"

namespace weir::store {

/// How many rows a page reads where no index helps.
inline constexpr std::size_t search_stretch = 50'000;

/// Each row has its `position`, which is taken out. Unless they fill the page, the next begins at `stretch_end`.
inline SearchPage to_page(Report rows, std::size_t limit, std::optional<Position> stretch_end = {}) {
  SearchPage page{.next = rows.size() == limit ? rows.back().at("position").get<Position>() : std::move(stretch_end)};
  for (Report& row : rows) row.erase("position");
  page.rows = std::move(rows);
  return page;
}

/// A part of a position, or what stands for the beginning.
inline std::string part_of(const Position& position, std::size_t part, const std::string& first) {
  return part < position.size() ? position[part] : first;
}

}  // namespace weir::store
