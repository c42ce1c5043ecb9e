#pragma once

#include <vector>

#include "weir/sources/settings.hpp"
#include "weir/store/connection.hpp"
#include "weir/store/dead_letters.hpp"
#include "weir/watch/rules.hpp"

namespace weir::lanes {

/// Today's config.
struct ReplayRules {
  watch::RuleSettings rules;
  bool archive = false;
  /// Those that run, and then every other.
  sources::Services services;
  sources::Services idle_services;
};

/// Sends dead letters through today's code. Each is removed in the transaction that stores it, so a replay may be
/// interrupted or run twice at once. One that fails again stays, with its new error, and counts as `dead`.
/// A log entry is matched against the watchlist that it failed under as well as today's, so that no config can lose a
/// hit. A call that got no answer is queued again, and counts as `handed_back`.
runtime::Tally replay_dead_letters(store::Connection& connection, const std::vector<std::int64_t>& ids,
                                   const ReplayRules& rules);

}  // namespace weir::lanes
