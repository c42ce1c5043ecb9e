#include "weir/watch/watchlist.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fnmatch.h>

#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {
namespace {

std::string_view take_last_label(std::string_view& name) {
  const std::size_t start = name.rfind('.') + 1;
  const std::string_view label = name.substr(start);
  name = name.substr(0, start == 0 ? 0 : start - 1);
  return label;
}

constexpr std::size_t ending_bits = std::size_t{1} << 21U;

std::string_view ending_of(std::string_view name) {
  const std::size_t last_dot = name.rfind('.');
  return last_dot == std::string_view::npos || last_dot == 0 ? name : name.substr(name.rfind('.', last_dot - 1) + 1);
}

std::size_t bit_of(std::string_view ending) { return std::hash<std::string_view>{}(ending) % ending_bits; }

bool is_pattern(std::string_view label) { return label == model::unknown_label || label.contains('*'); }

std::string explain(const WatchItem& item, const std::string& name) {
  if (item.domain.empty()) return "every name is watched";
  if (name == item.domain) return fmt::format("{} is a watched name", name);
  if (name.ends_with("." + item.domain)) return fmt::format("{} is under the watched domain {}", name, item.domain);
  return fmt::format("{} covers the watched name {}", name, item.domain);
}

}  // namespace

Watchlist::Watchlist(std::vector<WatchItem> items) : items_{std::move(items)}, nodes_(1), endings_(ending_bits) {
  std::ranges::sort(items_);
  items_.erase(std::ranges::unique(items_).begin(), items_.end());
  nodes_.reserve(2 * items_.size());
  bool has_wide_item = false;
  for (const WatchItem& item : items_) {
    endings_[bit_of(ending_of(item.domain))] = true;
    has_wide_item = has_wide_item || !item.domain.contains('.');
    std::size_t node = 0;
    for (std::string_view rest = item.domain; !rest.empty();) {
      node = nodes_[node].children.try_emplace(take_last_label(rest), nodes_.size()).first->second;
      if (node == nodes_.size()) nodes_.emplace_back();
    }
    (item.tree ? nodes_[node].tree : nodes_[node].exact) = &item;
  }
  if (has_wide_item) endings_.assign(ending_bits, true);
}

const WatchItem* Watchlist::find(std::string_view name) const {
  const std::string_view ending = ending_of(name);
  const bool may_match = endings_[bit_of(ending)] || std::ranges::any_of(ending, [](char c) {
                           return c == '*' || c == model::unknown_label.front();
                         });
  return may_match ? descend(nodes_.front(), name) : nullptr;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the longest watched name
const WatchItem* Watchlist::descend(const Node& node, std::string_view name) const {
  if (node.tree != nullptr) return node.tree;
  if (name.empty()) return node.exact;
  const std::string_view label = take_last_label(name);
  if (!is_pattern(label)) {
    const auto child = node.children.find(label);
    return child == node.children.end() ? nullptr : descend(nodes_[child->second], name);
  }
  const std::string pattern{label == model::unknown_label ? "*" : label};
  for (const auto& [watched, child] : node.children) {
    if (fnmatch(pattern.c_str(), std::string{watched}.c_str(), FNM_NOESCAPE) != 0) continue;
    if (const WatchItem* item = descend(nodes_[child], name)) return item;
  }
  return nullptr;
}

bool Watchlist::owns(std::string_view name) const {
  const WatchItem* item = find(name);
  return item != nullptr && (item->domain.empty() || model::is_within(name, item->domain));
}

std::vector<std::string> Watchlist::list_outermost_items() const {
  std::vector<std::string> texts;
  for (const WatchItem& item : items_) {
    if (descend(nodes_.front(), item.domain) == &item) texts.push_back(item.text());
  }
  return texts;
}

bool Watchlist::has_any_within(std::string_view domain) const {
  for (const Node* node = &nodes_.front(); !domain.empty();) {
    const auto child = node->children.find(take_last_label(domain));
    if (child == node->children.end()) return false;
    node = &nodes_[child->second];
  }
  return true;
}

std::optional<model::Match> Watchlist::match(std::span<const std::string> names) const {
  std::optional<model::Match> match;
  for (const std::string& name : names) {
    const WatchItem* item = find(name);
    if (item == nullptr) continue;
    const std::string shown = model::printable(name, 300);
    if (!match) match = {.name = shown, .score = model::routine_certificate_score, .reason = explain(*item, shown)};
    match->own_names.push_back(shown);
    match->items.insert(item->text());
  }
  return match;
}

}  // namespace weir::watch
