#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weir::web {

/// Remembers at least the last `window` distinct hashes, and at most twice as many, in fixed memory.
class RecentSet {
 public:
  explicit RecentSet(std::size_t window);

  /// Returns whether it is new. Its bits must be well mixed.
  bool insert(std::uint64_t hash);

 private:
  /// Open addressing, with 0 for an empty slot.
  using Table = std::vector<std::uint64_t>;

  std::size_t window_;
  std::size_t filled_ = 0;
  Table newer_;
  Table older_;
};

}  // namespace weir::web
