#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "context.hpp"
#include "likeness.hpp"
#include "weir/watch/brand.hpp"
#include "weir/watch/watchlist.hpp"

namespace weir::watch {

/// One of a brand's spellings.
struct Target {
  Target(const Brand& of_brand, const std::string& written);

  const Brand* brand;
  std::string spelling;
  std::string letters;
  Likeness likeness;
  bool is_word;
  /// It is short, a common word, or strict.
  bool needs_context;
};

/// A name, with what every brand's case needs to know of it.
struct Scene {
  std::string_view name;
  const Letters& letters;
  const std::vector<Lures::Found>& lures;
  const Watchlist& own;

  /// The registrable domain, the label in it that its owner chose, and the suffix after that.
  std::string_view domain;
  Span owned_label;
  std::string_view suffix;
  /// The suffix is a company's, which hands out names under it.
  bool hosted = false;
};

/// A stretch of a name that reads as a brand, at this cost.
struct Sighting {
  Span span;
  int cost = 0;
};

struct Ruling {
  /// Zero if it is no lookalike. Then `excuse` says why.
  int score = 0;
  std::vector<std::string> reasons;
  const char* excuse = "";
  /// The letters that imitate the brand.
  Span span;
  model::Signals signals;
};

[[nodiscard]] Ruling judge(const Scene& scene, const Target& target, const Sighting& sighting);

}  // namespace weir::watch
