#include "sim/merkle_tree.hpp"

#include <algorithm>
#include <bit>

namespace weir::sim {
namespace {

using model::Hash;

Hash parent(const Hash& left, const Hash& right) {
  return model::sha256({"\x01", model::view(left), model::view(right)});
}

std::uint64_t split_point(std::uint64_t begin, std::uint64_t end) { return begin + std::bit_floor(end - begin - 1); }

}  // namespace

void MerkleTree::append(std::string_view leaf) {
  levels_.front().push_back(model::sha256({std::string_view{"\0", 1}, leaf}));
  for (std::size_t level = 0; levels_[level].size() % 2 == 0; ++level) {
    if (level + 1 == levels_.size()) levels_.emplace_back();
    levels_[level + 1].push_back(parent(levels_[level].end()[-2], levels_[level].back()));
  }
}

std::optional<std::uint64_t> MerkleTree::find(const Hash& leaf_hash) const {
  const auto found = std::ranges::find(levels_.front(), leaf_hash);
  if (found == levels_.front().end()) return std::nullopt;
  return found - levels_.front().begin();
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
Hash MerkleTree::hash(std::uint64_t begin, std::uint64_t end) const {
  const std::uint64_t width = end - begin;
  if (std::has_single_bit(width)) return node(static_cast<unsigned>(std::countr_zero(width)), begin / width);
  return parent(hash(begin, split_point(begin, end)), hash(split_point(begin, end), end));
}

Hash MerkleTree::root(std::uint64_t size) const { return size == 0 ? model::sha256({}) : hash(0, size); }

std::vector<Hash> MerkleTree::audit_path(std::uint64_t index, std::uint64_t size) const {
  std::vector<Hash> path;
  for (std::uint64_t begin = 0, end = size; end - begin > 1;) {
    const std::uint64_t middle = split_point(begin, end);
    path.insert(path.begin(), index < middle ? hash(middle, end) : hash(begin, middle));
    (index < middle ? end : begin) = middle;
  }
  return path;
}

std::vector<Hash> MerkleTree::consistency(std::uint64_t first, std::uint64_t size) const {
  std::vector<Hash> proof;
  std::uint64_t begin = 0;
  for (std::uint64_t end = size; end != first;) {
    const std::uint64_t middle = split_point(begin, end);
    proof.insert(proof.begin(), first <= middle ? hash(middle, end) : hash(begin, middle));
    (first <= middle ? end : begin) = middle;
  }
  if (begin != 0) proof.insert(proof.begin(), hash(begin, first));
  return proof;
}

}  // namespace weir::sim
