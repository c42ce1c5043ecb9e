#pragma once

#include <array>
#include <string_view>
#include <vector>

/// How far a stretch of a name is from a brand, by what a reader would notice.
namespace weir::watch {

/// A character that passes for another, such as 1 for l, or rn for m.
inline constexpr int glyph_cost = 1;
/// A letter added, dropped or replaced. A doubled letter, a swap and a similar sound cost less.
inline constexpr int edit_cost = 5;
/// The least that a change costs unless it is a glyph.
inline constexpr int slip_cost = 3;

/// The most that may separate a brand of this length from a lookalike that has context.
[[nodiscard]] int tolerance_for(std::size_t length);

/// In letters. Below the first a brand is short; from the second on, nothing comes near it by chance.
inline constexpr std::size_t medium_brand = 6;
inline constexpr std::size_t distinctive_brand = 10;
inline constexpr std::size_t longest_brand = 63;

/// A weighted edit distance from one brand.
class Likeness {
 public:
  explicit Likeness(std::string_view brand);

  /// Sets `costs[n]` to the cost of reading the first n letters of `text` as the brand. Those above `limit` are
  /// inexact.
  void costs_of_prefixes(std::string_view text, int limit, std::vector<int>& costs) const;

 private:
  struct Place {
    char letter = 0;
    /// Zero where there is none: the letter before it, and what those two pass for.
    char before = 0;
    char pair = 0;
    int dropped = 0;
  };
  using Rows = std::array<int*, 3>;

  [[nodiscard]] int cost_at(std::size_t j, const Place& seen, const Rows& rows) const;

  std::vector<Place> places_;
};

}  // namespace weir::watch
