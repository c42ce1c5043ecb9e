#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include <boost/unordered/unordered_flat_set.hpp>

#include "weir/model/bytes.hpp"

namespace weir::alerts {

/// A set of strings that keeps 12 bytes of each one's SHA-256, so that an export can drop repeats in little memory.
class DigestSet {
 public:
  /// Returns false if `text` was inserted before.
  bool insert(std::string_view text) {
    const auto words = std::bit_cast<std::array<std::uint32_t, 8>>(model::sha256({text}));
    return digests_.insert({words[0], words[1], words[2]}).second;
  }

 private:
  boost::unordered_flat_set<std::array<std::uint32_t, 3>> digests_;
};

}  // namespace weir::alerts
