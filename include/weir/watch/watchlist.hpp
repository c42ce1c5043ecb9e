#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/watch/watch_item.hpp"

namespace weir::watch {

/// The operator's own domains, indexed by label from the right: a look-up costs the same for any number of them.
class Watchlist {
 public:
  explicit Watchlist(std::vector<WatchItem> items);
  Watchlist(const Watchlist&) = delete;
  Watchlist& operator=(const Watchlist&) = delete;
  ~Watchlist() = default;

  /// An item that covers `name`, or that a wildcard in `name` covers.
  [[nodiscard]] const WatchItem* find(std::string_view name) const;

  /// It is on the list, or in a tree that is. A wildcard that only covers one of ours is not ours.
  [[nodiscard]] bool owns(std::string_view name) const;

  /// Some item is this domain, or lies under it.
  [[nodiscard]] bool has_any_within(std::string_view domain) const;

  /// Explains the first of `names` that is on the list.
  [[nodiscard]] std::optional<model::Match> match(std::span<const std::string> names) const;

  /// Sorted, without repeats.
  [[nodiscard]] const std::vector<WatchItem>& items() const { return items_; }
  /// The text of each item that lies in no other item's tree. `match` reports only these.
  [[nodiscard]] std::vector<std::string> list_outermost_items() const;

 private:
  struct Node {
    /// The keys point into `items_`, and the values into `nodes_`.
    std::unordered_map<std::string_view, std::size_t> children;
    const WatchItem* exact = nullptr;
    const WatchItem* tree = nullptr;
  };

  [[nodiscard]] const WatchItem* descend(const Node& node, std::string_view name) const;

  std::vector<WatchItem> items_;
  std::vector<Node> nodes_;
  /// A bit for the hash of each item's last two labels. It is small enough to stay in the cache, which the nodes are
  /// not.
  std::vector<bool> endings_;
};

}  // namespace weir::watch
