#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "letters.hpp"

/// What, around a brand, makes a name more suspect or less.
namespace weir::watch {

/// Words that draw a victim in: the built-in English and Czech ones, and the operator's.
class Lures {
 public:
  struct Found {
    Span span;
    /// Empty for a filler, such as "app", which only shows where a brand ends.
    const std::string* word = nullptr;
  };

  explicit Lures(const std::vector<std::string>& more);

  /// Each place where one is spelt, with any glyphs, and within one token. It notes them in the name too.
  void find(Letters& name, std::vector<Found>& found) const;

 private:
  struct Lure {
    std::string word;
    std::string glyphs;
  };

  /// By their first three glyphs.
  std::bitset<1U << 15U> starts_;
  std::unordered_map<std::size_t, std::vector<Lure>> by_start_;
};

/// It is cheap or free, and has much more phishing than its share.
[[nodiscard]] bool is_abused_suffix(std::string_view suffix);
/// The network or proxy that names its aliases after its customers' hosts, if the name is one of those.
[[nodiscard]] std::string_view alias_provider_of(std::string_view name);

}  // namespace weir::watch
