#include "likeness.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "letters.hpp"

namespace weir::watch {
namespace {

constexpr std::size_t ascii_size = 128;
constexpr int too_far = 1000;

constexpr auto replacement_costs = [] {
  std::array<std::array<std::uint8_t, ascii_size>, ascii_size> costs{};
  for (auto& row : costs) row.fill(edit_cost);
  const auto set = [&](std::string_view group, std::uint8_t cost) {
    for (const char a : group) {
      for (const char b : group) costs.at(static_cast<std::size_t>(a)).at(static_cast<std::size_t>(b)) = cost;
    }
  };
  for (const std::string_view group : {"aeiouy", "iljt", "ck", "cs", "sz", "bd", "vw", "nh", "nr"})
    set(group, slip_cost + 1);
  for (const std::string_view group : {"mn", "uv", "gq", "ij", "iy"}) set(group, slip_cost);
  for (const std::string_view group : {"il1", "o0", "e3", "a4", "s5", "t7", "b8", "b6", "g9", "z2"})
    set(group, glyph_cost);
  return costs;
}();

int replacement_cost(char wanted, char seen) {
  if (wanted == seen) return 0;
  const auto a = static_cast<unsigned char>(wanted);
  const auto b = static_cast<unsigned char>(seen);
  return a < ascii_size && b < ascii_size ? replacement_costs[a][b] : edit_cost;
}

/// The letter that the two before `end` pass for, or zero.
char pair_before(std::string_view text, std::size_t end) {
  if (end < 2) return 0;
  return text[end - 2] == 'n' && text[end - 1] == 'n' ? 'm' : glyph_of_pair(text[end - 2], text[end - 1]);
}

/// Of adding or dropping the letter before `end`.
int gap_cost(std::string_view text, std::size_t end) {
  return end > 1 && replacement_cost(text[end - 2], text[end - 1]) <= slip_cost ? slip_cost : edit_cost;
}

}  // namespace

int tolerance_for(std::size_t length) {
  if (length <= 3) return 0;
  if (length <= 5) return slip_cost;
  if (length == 6) return edit_cost + glyph_cost;
  return length <= 9 ? 2 * edit_cost - glyph_cost
                     : static_cast<int>(std::min<std::size_t>(length + 3, 4UL * edit_cost));
}

Likeness::Likeness(std::string_view brand) {
  for (std::size_t end = 1; end <= brand.size(); ++end) {
    places_.push_back({.letter = brand[end - 1],
                       .before = end > 1 ? brand[end - 2] : '\0',
                       .pair = pair_before(brand, end),
                       .dropped = gap_cost(brand, end)});
  }
}

int Likeness::cost_at(std::size_t j, const Place& seen, const Rows& rows) const {
  const Place& wanted = places_[j - 1];
  const auto& [two_above, above, row] = rows;
  int cost = std::min({above[j - 1] + replacement_cost(wanted.letter, seen.letter), above[j] + seen.dropped,
                       row[j - 1] + wanted.dropped});
  if (seen.pair == wanted.letter) cost = std::min(cost, two_above[j - 1] + glyph_cost);
  if (wanted.pair == seen.letter) cost = std::min(cost, above[j - 2] + glyph_cost);
  if (seen.letter == wanted.before && seen.before == wanted.letter) cost = std::min(cost, two_above[j - 2] + slip_cost);
  return cost;
}

void Likeness::costs_of_prefixes(std::string_view text, int limit, std::vector<int>& costs) const {
  // One row for each letter of the text, of which the last three are needed.
  std::array<std::array<int, longest_brand + 1>, 3> cells;
  Rows rows{cells[0].data(), cells[1].data(), cells[2].data()};
  rows[2][0] = 0;
  for (std::size_t j = 1; j <= places_.size(); ++j) rows[2][j] = rows[2][j - 1] + places_[j - 1].dropped;
  costs.assign(text.size() + 1, too_far);
  for (std::size_t i = 1; i <= text.size(); ++i) {
    rows = {rows[1], rows[2], rows[0]};
    const Place seen{.letter = text[i - 1],
                     .before = i > 1 ? text[i - 2] : '\0',
                     .pair = pair_before(text, i),
                     .dropped = gap_cost(text, i)};
    int least = rows[2][0] = rows[1][0] + seen.dropped;
    for (std::size_t j = 1; j <= places_.size(); ++j) least = std::min(least, rows[2][j] = cost_at(j, seen, rows));
    costs[i] = rows[2][places_.size()];
    // A pair of letters can still cost less than its first alone.
    if (least > limit + edit_cost - glyph_cost) return;
  }
}

}  // namespace weir::watch
