#include "weir/web/recent_set.hpp"

#include <algorithm>
#include <bit>

namespace weir::web {
namespace {

std::uint64_t& slot_for(std::uint64_t hash, std::vector<std::uint64_t>& table) {
  const std::size_t mask = table.size() - 1;
  std::size_t place = hash & mask;
  while (table[place] != 0 && table[place] != hash) place = (place + 1) & mask;
  return table[place];
}

}  // namespace

RecentSet::RecentSet(std::size_t window)
    : window_{window}, newer_(std::bit_ceil(window + (window / 3) + 1)), older_(newer_) {}

bool RecentSet::insert(std::uint64_t hash) {
  hash = std::max<std::uint64_t>(hash, 1);
  std::uint64_t& slot = slot_for(hash, newer_);
  if (slot == hash || slot_for(hash, older_) == hash) return false;
  slot = hash;
  if (++filled_ == window_) {
    older_.swap(newer_);
    std::ranges::fill(newer_, 0);
    filled_ = 0;
  }
  return true;
}

}  // namespace weir::web
