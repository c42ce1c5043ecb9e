#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "letters.hpp"

namespace weir::watch {

/// Finds where in a name a brand may be, at a cost that hardly depends on how many there are.
///
/// Both are reduced to a rough spelling, in which similar characters are one symbol and none is doubled. Each run of
/// four symbols in the name is looked up, and a brand that has it is compared, first symbol by symbol and then by
/// bit-parallel edit distance. A typo of a shorter brand counts only between boundaries, so it is sought only there.
class BrandIndex {
 public:
  struct Candidate {
    std::uint32_t brand = 0;
    /// Roughly.
    Span span;
  };

  struct Entry {
    /// As `Letters` has them.
    std::string letters;
    /// Even if it is short, it is sought inside tokens.
    bool anywhere = false;
  };

  explicit BrandIndex(const std::vector<Entry>& brands);

  /// Those that begin within the name's first `reach` letters, and perhaps more.
  void find(const Letters& name, std::size_t reach, std::vector<Candidate>& found) const;

 private:
  struct Rough;
  using Head = std::array<char, 16>;

  struct Pattern {
    /// The first symbols, and then zeros.
    Head head{};
    std::uint32_t brand = 0;
    std::uint8_t size = 0;
    /// The edits that it may have with neither end at a boundary, with one, and with both. -1 is no match at all.
    std::array<std::int8_t, 3> edits{};

    auto operator<=>(const Pattern&) const = default;
  };

  struct Seed {
    /// With a bit set if it counts only at a boundary.
    std::uint32_t gram = 0;
    std::uint8_t offset = 0;
    /// A copy, since a second miss in the cache would cost more than all the rest.
    Pattern pattern;

    auto operator<=>(const Seed&) const = default;
  };

  void plant(std::uint32_t brand, const Entry& entry);
  void add_seed(const Pattern& pattern, std::string_view symbols, std::size_t offset, bool anchored);
  void try_seeds(std::uint32_t gram, std::size_t position, const Rough& name, std::vector<Candidate>& found) const;
  [[nodiscard]] bool is_near(const Pattern& pattern, const Rough& name, std::ptrdiff_t start) const;

  /// For each brand and symbol, a bit for each place where the one has the other.
  std::vector<std::array<std::uint64_t, 32>> places_;
  /// Sorted by bucket.
  std::vector<Seed> seeds_;
  /// A bit for each gram that some seed has.
  std::vector<std::uint64_t> planted_;
  /// Where each bucket begins in `seeds_`.
  std::vector<std::uint32_t> buckets_;
  /// Of the seeds that count anywhere, and of the anchored ones.
  std::array<std::size_t, 2> shortest_gram_;
};

}  // namespace weir::watch
