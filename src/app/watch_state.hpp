#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/app/config.hpp"

/// Compares a config with what the last daemon left in the state directory. It needs no database.
namespace weir::app {

/// Returns a warning if `config` lacks over half of what the last daemon watched, or watched until a day ago.
[[nodiscard]] std::optional<std::string> find_removal_warning(const Config& config);
/// Records what `config` watches, for `find_removal_warning`.
void save_watchlist(const Config& config);

/// The outermost items of `watchlist` that had no complete baseline when a daemon last looked.
[[nodiscard]] std::vector<std::string> list_domains_without_baseline(const Config& config,
                                                                     const watch::Watchlist& watchlist);

/// Names `examples`, which are the first of `count` domains without a baseline, and says what that means.
[[nodiscard]] std::string describe_missing_baselines(std::size_t count, const std::vector<std::string>& examples);

}  // namespace weir::app
