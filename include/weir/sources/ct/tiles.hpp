#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weir/sources/ct/head_signature.hpp"
#include "weir/sources/ct/leaf.hpp"

/// The files of the static CT API. The parsers throw `Malformed`.
namespace weir::sources::ct::tiles {

inline constexpr unsigned height = 8;
inline constexpr std::uint64_t full_width = 1U << height;

/// `level` is "data" or a number.
[[nodiscard]] std::string path(std::string_view level, std::uint64_t index, std::uint64_t width);

[[nodiscard]] model::TreeHead parse_checkpoint(std::string_view note, const model::LogInfo& log,
                                               const HeadVerifier& verifier);

/// The leaves in `wanted`, which must lie within the tile.
[[nodiscard]] Leaves parse_data(std::string_view tile, model::Range wanted, Extras extras = Extras::drop);

}  // namespace weir::sources::ct::tiles
