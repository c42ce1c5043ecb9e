#include "weir/sources/ct/merkle.hpp"

#include <algorithm>
#include <bit>

namespace weir::sources::ct {
namespace {

using model::Hash;
using namespace std::string_view_literals;

/// Climbs from node `index` of a level whose last node is `last`, giving each sibling in `path` to `left` or `right`.
/// Returns whether the path ends exactly at the root.
template <class Left, class Right>
bool climb(std::uint64_t index, std::uint64_t last, std::span<const Hash> path, const Left& left, const Right& right) {
  for (const Hash& sibling : path) {
    if (last == 0) return false;
    if (index % 2 == 1 || index == last) {
      left(sibling);
      // A node on the right edge has no sibling until it becomes a right child.
      const int lone_levels = std::countr_zero(index);
      index >>= lone_levels;
      last >>= lone_levels;
    } else {
      right(sibling);
    }
    index /= 2;
    last /= 2;
  }
  return last == 0;
}

}  // namespace

Hash leaf_hash(std::string_view leaf) { return model::sha256({"\0"sv, leaf}); }

Hash node_hash(const Hash& left, const Hash& right) {
  return model::sha256({"\1"sv, model::view(left), model::view(right)});
}

void append(model::Frontier& tree, const Hash& subtree, unsigned height) {
  Hash merged = subtree;
  for (std::uint64_t peers = tree.size >> height; peers % 2 == 1; peers /= 2) {
    merged = node_hash(tree.subtrees.back(), merged);
    tree.subtrees.pop_back();
  }
  tree.subtrees.push_back(merged);
  tree.size += std::uint64_t{1} << height;
}

Hash root_of(const model::Frontier& tree) {
  if (tree.subtrees.empty()) return model::sha256({});
  Hash root = tree.subtrees.back();
  for (auto left = tree.subtrees.rbegin() + 1; left != tree.subtrees.rend(); ++left) root = node_hash(*left, root);
  return root;
}

model::Frontier unknown_tree(std::uint64_t size) {
  return {.size = size, .subtrees = std::vector<Hash>(static_cast<std::size_t>(std::popcount(size)))};
}

bool is_unknown(const model::Frontier& tree) { return tree.size > 0 && tree.subtrees.front() == Hash{}; }

std::optional<model::Frontier> check_inclusion(const Hash& leaf, std::uint64_t index, std::span<const Hash> path,
                                               const model::TreeHead& head) {
  if (index >= head.size) return std::nullopt;
  model::Frontier tree{.size = index};
  Hash root = leaf;
  const auto left = [&](const Hash& sibling) {
    tree.subtrees.push_back(sibling);
    root = node_hash(sibling, root);
  };
  const auto right = [&](const Hash& sibling) { root = node_hash(root, sibling); };
  if (!climb(index, head.size - 1, path, left, right) || root != head.root) return std::nullopt;
  std::ranges::reverse(tree.subtrees);
  append(tree, leaf);
  return tree;
}

bool check_consistency(const model::TreeHead& earlier, const model::TreeHead& later, std::span<const Hash> proof) {
  if (earlier.size == 0 || earlier.size > later.size) return false;
  if (earlier.size == later.size) return proof.empty() && earlier.root == later.root;
  if (proof.empty()) return false;
  // The climb starts at the earlier tree's last subtree, which the proof leaves out if it is that whole tree.
  const bool whole = std::has_single_bit(earlier.size);
  Hash old_root = whole ? earlier.root : proof.front();
  Hash new_root = old_root;
  const auto left = [&](const Hash& sibling) {
    old_root = node_hash(sibling, old_root);
    new_root = node_hash(sibling, new_root);
  };
  const auto right = [&](const Hash& sibling) { new_root = node_hash(new_root, sibling); };
  const int level = std::countr_zero(earlier.size);
  return climb((earlier.size - 1) >> level, (later.size - 1) >> level, proof.subspan(whole ? 0 : 1), left, right) &&
         old_root == earlier.root && new_root == later.root;
}

}  // namespace weir::sources::ct
