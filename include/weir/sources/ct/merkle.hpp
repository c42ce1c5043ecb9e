#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "weir/model/ct.hpp"

namespace weir::sources::ct {

[[nodiscard]] model::Hash leaf_hash(std::string_view leaf);
[[nodiscard]] model::Hash node_hash(const model::Hash& left, const model::Hash& right);

/// Appends a complete subtree of 2^`height` leaves. The tree's size must be a multiple of that.
void append(model::Frontier& tree, const model::Hash& subtree, unsigned height = 0);
[[nodiscard]] model::Hash root_of(const model::Frontier& tree);

/// Stands in for a tree whose hashes are not known. It matches no signed head.
[[nodiscard]] model::Frontier unknown_tree(std::uint64_t size);
[[nodiscard]] bool is_unknown(const model::Frontier& tree);

/// Checks that `leaf` is entry `index` of the tree that `head` signs. If so, returns that tree up to and including
/// the leaf, since an audit path holds exactly the subtrees to the leaf's left.
[[nodiscard]] std::optional<model::Frontier> check_inclusion(const model::Hash& leaf, std::uint64_t index,
                                                             std::span<const model::Hash> path,
                                                             const model::TreeHead& head);

/// Checks that `later` extends `earlier`, which must not be empty.
[[nodiscard]] bool check_consistency(const model::TreeHead& earlier, const model::TreeHead& later,
                                     std::span<const model::Hash> proof);

}  // namespace weir::sources::ct
