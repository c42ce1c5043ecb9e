#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace weir::model {

/// Who may read a log, and who does. Daemons are known by their numbers.
struct LogClaim {
  /// Their lists may differ for a while.
  std::set<std::int64_t> willing;
  /// 0 for nobody.
  std::int64_t holder = 0;
  /// False while a change of hands would leave a gap.
  bool movable = true;
  /// The daemons among `willing` that have failed to read the log. It goes to one of the others, if there is one.
  std::set<std::int64_t> failing;
};

/// The daemon that should read each log, or 0. It evens out their numbers with few moves, and every daemon that is
/// given the same claims comes to the same result. A log stays with a holder that is not among the willing.
[[nodiscard]] std::map<std::string, std::int64_t> share_out(std::map<std::string, LogClaim> claims);

}  // namespace weir::model
