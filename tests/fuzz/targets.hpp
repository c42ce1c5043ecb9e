#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

/// Each target takes any bytes. It catches only what its parser documents, and aborts if an invariant fails.
namespace weir::fuzz {

/// A MerkleTreeLeaf, or a get-entries response.
void fuzz_leaf(std::string_view input);
/// A byte for the first entry wanted, a byte for how many more, and then a log's first data tile.
void fuzz_tile(std::string_view input);
void fuzz_checkpoint(std::string_view input);
/// A certificate, a TBSCertificate, or any elements.
void fuzz_der(std::string_view input);
/// A list of domains or of companies.
void fuzz_watchlist(std::string_view input);
/// A certificate's names, one a line.
void fuzz_matcher(std::string_view input);

using Seeds = std::vector<std::string>;

[[nodiscard]] Seeds leaf_seeds();
[[nodiscard]] Seeds tile_seeds();
[[nodiscard]] Seeds checkpoint_seeds();
[[nodiscard]] Seeds der_seeds();
[[nodiscard]] Seeds watchlist_seeds();
[[nodiscard]] Seeds matcher_seeds();

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  Seeds (*seeds)();
};

inline constexpr std::array targets{
    Target{"leaf", fuzz_leaf, leaf_seeds},
    Target{"tile", fuzz_tile, tile_seeds},
    Target{"checkpoint", fuzz_checkpoint, checkpoint_seeds},
    Target{"der", fuzz_der, der_seeds},
    Target{"watchlist", fuzz_watchlist, watchlist_seeds},
    Target{"matcher", fuzz_matcher, matcher_seeds},
};

}  // namespace weir::fuzz
