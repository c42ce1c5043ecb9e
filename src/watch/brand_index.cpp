#include "brand_index.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>

#include "likeness.hpp"

namespace weir::watch {
namespace {

constexpr std::size_t gram_size = 4;
constexpr unsigned symbol_bits = 5;
constexpr std::uint32_t gram_count = 1U << (symbol_bits * gram_size);
constexpr unsigned bucket_bits = 14;
constexpr std::uint32_t anchor_bit = gram_count;
/// Around a name's symbols, so that a brand may hang over either end.
constexpr std::ptrdiff_t margin = 80;

/// From 1 to 31, so that a shorter gram is a smaller number.
constexpr auto symbol_table = [] {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    char c = glyph_of(static_cast<char>(byte));
    for (const std::string_view pair : {"mn", "yi", "ji", "vu", "qg"}) c = c == pair[0] ? pair[1] : c;
    table.at(byte) = static_cast<char>(c >= 'a' && c <= 'z' ? c - 'a' + 1 : 1 + static_cast<int>(byte % 31));
  }
  return table;
}();

constexpr char symbol_of(char c) { return symbol_table[static_cast<unsigned char>(c)]; }

std::uint32_t gram_of(std::string_view symbols) {
  std::uint32_t gram = 0;
  for (const char symbol : symbols) gram = gram << symbol_bits | static_cast<std::uint32_t>(symbol);
  return gram;
}

/// Of one symbol more than a gram has, all but one. Two spellings an edit apart have one of these in common.
std::uint32_t skip_gram_of(std::uint32_t longer, std::size_t skipped_from_end) {
  const std::size_t kept_bits = symbol_bits * skipped_from_end;
  return (longer >> (kept_bits + symbol_bits) << kept_bits) | (longer & ((1U << kept_bits) - 1));
}

std::uint32_t bucket_of(std::uint32_t gram) { return (gram * 0x9E3779B1U) >> (32 - bucket_bits); }

std::vector<std::string> single_edits(const std::string& word) {
  std::vector<std::string> edits;
  for (std::size_t i = 0; i < word.size(); ++i) {
    edits.push_back(std::string{word}.erase(i, 1));
    if (i > 0) edits.push_back(std::string{word}.replace(i - 1, 2, {word[i], word[i - 1]}));
    for (char c = 'a'; c <= 'z'; ++c) {
      edits.push_back(std::string{word}.replace(i, 1, 1, c));
      edits.push_back(std::string{word}.insert(i, 1, c));
    }
  }
  return edits;
}

/// The least Damerau distance from a pattern to any stretch of `text`, by Myers's algorithm as Hyyrö extends it.
int least_distance(const std::array<std::uint64_t, 32>& places, std::size_t length, std::string_view text) {
  std::uint64_t rises = ~0ULL;
  std::uint64_t falls = 0;
  std::uint64_t level = 0;
  std::uint64_t last_equal = 0;
  int distance = static_cast<int>(length);
  int least = distance;
  for (const char symbol : text) {
    const std::uint64_t equal = places[static_cast<unsigned char>(symbol)];
    level = (((~level & equal) << 1U) & last_equal) | (((equal & rises) + rises) ^ rises) | equal | falls;
    const std::uint64_t gains = falls | ~(level | rises);
    const std::uint64_t losses = level & rises;
    distance += static_cast<int>((gains >> (length - 1)) & 1U) - static_cast<int>((losses >> (length - 1)) & 1U);
    rises = (losses << 1U) | ~(level | (gains << 1U));
    falls = level & (gains << 1U);
    last_equal = equal;
    least = std::min(least, distance);
  }
  return least;
}

}  // namespace

struct BrandIndex::Rough {
  explicit Rough(const Letters& name) {
    const std::string_view text = name.text();
    char* const first = &padded[margin];
    char last = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const std::size_t begin = i;
      char symbol = symbol_of(text[i]);
      if (const char joined = i + 1 < text.size() ? glyph_of_pair(text[i], text[i + 1]) : '\0';
          joined != 0 && !name.is_edge(i + 1)) {
        symbol = symbol_of(joined);
        ++i;
      }
      first[size] = symbol;
      origins[size] = static_cast<std::uint8_t>(begin);
      const bool is_new = symbol != last;
      // An edge within a run of one symbol counts at the run's start and at its end.
      const auto edge = static_cast<char>(name.may_bound(begin));
      edges[margin + size] = static_cast<char>(edges[margin + size] | edge);
      edges[margin + size - 1] = static_cast<char>(edges[margin + size - 1] | (is_new ? 0 : edge));
      size += is_new ? 1 : 0;
      last = symbol;
    }
    first[size] = 0;
    origins[size] = static_cast<std::uint8_t>(text.size());
    edges[margin + size] = 1;
  }

  [[nodiscard]] std::string_view all() const { return {at(0), size}; }
  [[nodiscard]] const char* at(std::ptrdiff_t position) const {
    return &padded[static_cast<std::size_t>(margin + position)];
  }
  [[nodiscard]] std::size_t origin(std::ptrdiff_t position) const {
    return origins[static_cast<std::size_t>(
        std::clamp<std::ptrdiff_t>(position, 0, static_cast<std::ptrdiff_t>(size)))];
  }
  /// 1 if there is a boundary here or, with `roughly`, next to here.
  [[nodiscard]] std::size_t bounds(std::ptrdiff_t position, bool roughly) const {
    const auto i = static_cast<std::size_t>(margin + position);
    return static_cast<std::size_t>(edges[i] | ((edges[i - 1] | edges[i + 1]) & static_cast<int>(roughly)));
  }

  std::array<char, Letters::capacity + (2 * margin)> padded{};
  /// 1 at a boundary.
  std::array<char, Letters::capacity + (2 * margin)> edges{};
  /// Where each symbol begins among the letters.
  std::array<std::uint8_t, Letters::capacity + 1> origins;
  std::size_t size = 0;
};

BrandIndex::BrandIndex(const std::vector<Entry>& brands)
    : planted_(2 * gram_count / 64), buckets_((1U << bucket_bits) + 1), shortest_gram_{gram_size, gram_size} {
  for (std::uint32_t brand = 0; brand < brands.size(); ++brand) plant(brand, brands[brand]);
  std::ranges::sort(seeds_, {},
                    [](const Seed& seed) { return std::pair<std::uint32_t, const Seed&>{bucket_of(seed.gram), seed}; });
  seeds_.erase(std::ranges::unique(seeds_).begin(), seeds_.end());
  for (const Seed& seed : seeds_) {
    planted_[seed.gram / 64] |= 1ULL << (seed.gram % 64);
    ++buckets_[bucket_of(seed.gram) + 1];
  }
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
}

void BrandIndex::add_seed(const Pattern& pattern, std::string_view symbols, std::size_t offset, bool anchored) {
  const std::string_view gram = symbols.substr(offset, gram_size);
  std::size_t& shortest = shortest_gram_.at(anchored ? 1 : 0);
  shortest = std::min(shortest, gram.size());
  seeds_.push_back({.gram = gram_of(gram) | (anchored ? anchor_bit : 0),
                    .offset = static_cast<std::uint8_t>(offset),
                    .pattern = pattern});
}

void BrandIndex::plant(std::uint32_t brand, const Entry& entry) {
  const auto rough = [](const std::string& word) { return std::string{Rough{Letters::of_reading(word)}.all()}; };
  const auto pattern_of = [brand](std::string_view spelt, std::array<std::int8_t, 3> edits) {
    Pattern pattern{.brand = brand, .size = static_cast<std::uint8_t>(spelt.size()), .edits = edits};
    spelt.copy(pattern.head.data(), pattern.head.size());
    return pattern;
  };
  const auto plant_exact = [&](const std::string& spelt, std::array<std::int8_t, 3> edits) {
    add_seed(pattern_of(spelt, edits), spelt, 0, edits[1] < 0);
  };
  const std::size_t letters = entry.letters.size();
  const std::string symbols = rough(entry.letters);
  auto& places = places_.emplace_back();
  for (std::size_t i = 0; i < symbols.size(); ++i) places.at(static_cast<unsigned char>(symbols[i])) |= 1ULL << i;
  if (entry.anywhere) plant_exact(symbols, {0, 0, 0});
  if (letters < medium_brand) return plant_exact(symbols, {-1, -1, 0});

  const auto most = static_cast<std::int8_t>(letters == medium_brand ? 1 : std::clamp<std::size_t>(letters / 4, 2, 4));
  const bool is_distinctive = letters >= distinctive_brand;
  const Pattern pattern = pattern_of(
      symbols, is_distinctive ? std::array<std::int8_t, 3>{1, most, most} : std::array<std::int8_t, 3>{-1, 0, most});
  add_seed(pattern, symbols, 0, false);
  for (std::size_t i = 1; is_distinctive && i + gram_size <= symbols.size(); ++i) add_seed(pattern, symbols, i, false);
  if (letters >= 3 * gram_size && symbols.size() > 2 * gram_size + 2) return;
  const bool has_skip_grams = symbols.size() > gram_size;
  for (std::size_t skipped = 1; has_skip_grams && skipped <= gram_size; ++skipped) {
    seeds_.push_back(
        {.gram = skip_gram_of(gram_of(symbols.substr(0, gram_size + 1)), skipped) | anchor_bit, .pattern = pattern});
  }
  add_seed(pattern, symbols, 0, true);

  std::set<std::string> outliers;
  for (const std::string& edit : single_edits(entry.letters)) {
    const std::string spelt = rough(edit);
    if (!is_distinctive && spelt != symbols && std::ranges::is_permutation(edit, entry.letters)) {
      // A swap counts with one boundary.
      plant_exact(spelt, {-1, 0, 0});
    } else if (!has_skip_grams || std::abs(std::ssize(spelt) - std::ssize(symbols)) > 1 ||
               least_distance(places, symbols.size(), spelt) > 1) {
      // An edit that joins or parts a run of one symbol counts double.
      outliers.insert(spelt);
    }
  }
  for (const std::string& spelt : outliers) plant_exact(spelt, {-1, -1, 0});
}

void BrandIndex::find(const Letters& name, std::size_t reach, std::vector<Candidate>& found) const {
  const Rough rough{name};
  std::uint32_t window = gram_of({rough.at(0), gram_size});
  for (std::size_t begin = 0; begin < rough.size && rough.origins[begin] < reach; ++begin) {
    window =
        (window % gram_count) << symbol_bits | static_cast<std::uint32_t>(rough.padded[margin + begin + gram_size]);
    const auto look_up = [&](std::uint32_t gram) {
      if (((planted_[gram / 64] >> (gram % 64)) & 1U) != 0) try_seeds(gram, begin, rough, found);
    };
    const auto gram_of_size = [&](std::size_t size) { return window >> (symbol_bits * (gram_size + 1 - size)); };
    for (std::size_t size = shortest_gram_[0]; size <= gram_size; ++size) look_up(gram_of_size(size));
    if (rough.edges[margin + begin] == 0) continue;
    for (std::size_t size = shortest_gram_[1]; size < gram_size; ++size) look_up(gram_of_size(size) | anchor_bit);
    for (std::size_t skipped = 0; skipped <= gram_size; ++skipped) look_up(skip_gram_of(window, skipped) | anchor_bit);
  }
}

void BrandIndex::try_seeds(std::uint32_t gram, std::size_t position, const Rough& name,
                           std::vector<Candidate>& found) const {
  const std::uint32_t bucket = bucket_of(gram);
  for (std::uint32_t i = buckets_[bucket]; i < buckets_[bucket + 1]; ++i) {
    const Seed& seed = seeds_[i];
    const std::ptrdiff_t start = static_cast<std::ptrdiff_t>(position) - seed.offset;
    if (seed.gram != gram || !is_near(seed.pattern, name, start)) continue;
    const Pattern& pattern = seed.pattern;
    const Span span{name.origin(start), name.origin(start + pattern.size)};
    const auto is_same = [&](const Candidate& known) { return known.brand == pattern.brand && known.span == span; };
    if (std::ranges::none_of(found, is_same)) found.push_back({.brand = pattern.brand, .span = span});
  }
}

bool BrandIndex::is_near(const Pattern& pattern, const Rough& name, std::ptrdiff_t start) const {
  const std::int8_t edits =
      pattern.edits[name.bounds(start, pattern.edits[1] > 0) + name.bounds(start + pattern.size, pattern.edits[2] > 0)];
  // Few get past this, which the compiler makes a handful of vector instructions.
  const char* const text = name.at(start - 1);
  std::uint8_t absent = 0;
  for (std::size_t i = 0; i < pattern.head.size(); ++i) {
    const char wanted = pattern.head[i];
    absent += static_cast<std::uint8_t>(
        std::min({wanted, static_cast<char>(wanted ^ text[i]), static_cast<char>(wanted ^ text[i + 1]),
                  static_cast<char>(wanted ^ text[i + 2])}) != 0);
  }
  // Several letters added or dropped shift the rest out of that test's sight.
  if (absent > (edits > 2 ? std::min<std::ptrdiff_t>(pattern.size, std::ssize(pattern.head)) / 2 : edits)) return false;
  if (edits == 0)
    return std::memcmp(pattern.head.data(), text + 1, std::min<std::size_t>(pattern.size, pattern.head.size())) == 0;
  return least_distance(places_[pattern.brand], pattern.size,
                        {name.at(start - edits), pattern.size + (2 * static_cast<std::size_t>(edits))}) <= edits;
}

}  // namespace weir::watch
