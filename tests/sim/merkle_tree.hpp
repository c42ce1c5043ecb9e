#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "weir/model/bytes.hpp"

namespace weir::sim {

/// A whole Merkle tree, by the recursive definitions of RFC 6962. It shares no logic with the code that it judges.
class MerkleTree {
 public:
  void append(std::string_view leaf);

  [[nodiscard]] std::uint64_t size() const { return levels_.front().size(); }
  [[nodiscard]] const model::Hash& node(unsigned level, std::uint64_t index) const {
    return levels_.at(level).at(index);
  }
  [[nodiscard]] std::optional<std::uint64_t> find(const model::Hash& leaf_hash) const;

  /// Each is for the tree of the first `size` leaves.
  [[nodiscard]] model::Hash root(std::uint64_t size) const;
  [[nodiscard]] std::vector<model::Hash> audit_path(std::uint64_t index, std::uint64_t size) const;
  [[nodiscard]] std::vector<model::Hash> consistency(std::uint64_t first, std::uint64_t size) const;

 private:
  [[nodiscard]] model::Hash hash(std::uint64_t begin, std::uint64_t end) const;

  std::vector<std::vector<model::Hash>> levels_{1};
};

}  // namespace weir::sim
