#include <algorithm>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "weir/sources/ct/tiles.hpp"

namespace weir::fuzz {

void fuzz_tile(std::string_view input) {
  namespace ct = sources::ct;
  if (input.size() < 2) return;
  model::ByteReader reader{input};
  const std::uint64_t begin = reader.number(1);
  const model::Range wanted{.begin = begin, .end = std::min(begin + 1 + reader.number(1), ct::tiles::full_width)};
  const auto parse = [&](ct::Extras extras) {
    return attempt<model::Malformed>([&] { return ct::tiles::parse_data(reader.rest(), wanted, extras); });
  };
  const auto bare = parse(ct::Extras::drop);
  const auto full = parse(ct::Extras::keep);
  require(bare.has_value() == full.has_value(), "keeping the extras does not decide whether a tile is good");
  if (!bare) return;
  require(bare->size() == wanted.size() && full->size() == wanted.size(), "a tile gives as many leaves as were wanted");
  require(bare->extras().empty() && full->extras().size() == wanted.size(), "each leaf has its extra, or none");
  for (std::size_t i = 0; i < bare->size(); ++i) {
    const std::string_view leaf = (*bare)[i];
    require(leaf == (*full)[i], "keeping the extras does not change a leaf");
    const auto entry = attempt<model::Malformed>([&] { return ct::parse_leaf(leaf); });
    require(entry && entry->extensions.end() == leaf.end(), "a tile's leaf parses again, to its last byte");
  }
}

}  // namespace weir::fuzz
