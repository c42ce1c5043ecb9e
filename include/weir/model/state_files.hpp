#pragma once

/// Files in the state directory through which `weir check`, which is offline, learns what the daemon knows. Each has
/// one item on a line.
namespace weir::model {

/// The watchlist items that have a complete baseline.
inline constexpr const char* baselines_file = "baselines";
/// All that the last daemon watched.
inline constexpr const char* watchlist_file = "watchlist";
/// The same from before a change that removed most of it.
inline constexpr const char* previous_watchlist_file = "watchlist.previous";

}  // namespace weir::model
