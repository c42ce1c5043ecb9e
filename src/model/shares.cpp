#include "weir/model/shares.hpp"

#include <algorithm>

namespace weir::model {
namespace {

void exclude_failing_daemons(LogClaim& claim) {
  if (claim.failing.empty()) return;
  if (claim.failing == claim.willing) {
    claim.movable = false;
    return;
  }
  std::erase_if(claim.willing, [&](std::int64_t daemon) { return claim.failing.contains(daemon); });
  if (claim.failing.contains(claim.holder)) claim.holder = 0;
}

}  // namespace

std::map<std::string, std::int64_t> share_out(std::map<std::string, LogClaim> claims) {
  for (auto& [log, claim] : claims) exclude_failing_daemons(claim);
  std::map<std::string, std::int64_t> readers;
  std::map<std::int64_t, std::size_t> load;
  for (const auto& [log, claim] : claims) ++load[readers[log] = claim.holder];
  for (bool moved = true; moved;) {
    moved = false;
    // Free logs first, since placing them may make a move needless.
    for (const bool free : {true, false}) {
      for (const auto& [log, claim] : claims) {
        std::int64_t& reader = readers[log];
        if (claim.willing.empty() || free != (reader == 0)) continue;
        const std::int64_t idlest =
            std::ranges::min(claim.willing, {}, [&](std::int64_t daemon) { return load[daemon]; });
        const bool may_move = claim.willing.contains(reader) && (claim.movable || reader != claim.holder);
        const bool evens_out = may_move && load[reader] > load[idlest] + 1;
        if (!free && !evens_out) continue;
        --load[reader];
        ++load[reader = idlest];
        moved = true;
      }
    }
  }
  return readers;
}

}  // namespace weir::model
