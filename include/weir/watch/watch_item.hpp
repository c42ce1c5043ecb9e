#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weir::watch {

/// Says what is wrong with an entry and how to write it.
class InvalidItem : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct WatchItem {
  /// Lower-case ASCII. Empty for the root, whose tree is everything.
  std::string domain;
  /// Also covers every name below the domain.
  bool tree = false;

  /// The stored form, in which only a leading dot means a tree.
  [[nodiscard]] std::string text() const { return (tree ? "." : "") + domain; }
  [[nodiscard]] static WatchItem from_text(std::string_view text) {
    return {.domain = std::string{text.substr(text.starts_with('.') ? 1 : 0)}, .tree = text.starts_with('.')};
  }
  auto operator<=>(const WatchItem&) const = default;
};

/// Strips what spreadsheets and web pages put around a name: spaces, quotes, empty cells and byte order marks.
[[nodiscard]] std::string_view unwrap(std::string_view text);

/// Which names without a marker cover their tree.
enum class TreeDefault : std::uint8_t { registrable_domains, all_names };

/// Accepts any case or script, and a URL for its host. A leading "." or "*." marks a tree, and "=" an exact name.
[[nodiscard]] WatchItem parse_item(std::string_view text, TreeDefault tree_default = TreeDefault::registrable_domains);

/// One item a line. Errors begin with `origin` and the line's number.
[[nodiscard]] std::vector<WatchItem> parse_items(std::string_view text, std::string_view origin);

}  // namespace weir::watch
