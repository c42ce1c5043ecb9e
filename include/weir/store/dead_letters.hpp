#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/runtime/outcome.hpp"
#include "weir/runtime/time.hpp"
#include "weir/store/hits.hpp"
#include "weir/store/reports.hpp"

namespace weir::store {

inline constexpr std::array letter_stages{"fetch", "decode", "enrich", "index"};

/// Selects the dead letters that pass each test that is given.
struct LetterFilter {
  std::vector<std::int64_t> ids;
  /// A source, or "ct" for all logs.
  std::optional<std::string> source;
  std::optional<std::string> stage;
  std::optional<runtime::Duration> older_than;
  /// As `group_dead_letters` gives it.
  std::optional<std::string> cause;
  /// For paging.
  std::int64_t above_id = 0;
  std::int64_t below_id = INT64_MAX;

  [[nodiscard]] bool selects_all() const { return ids.empty() && !source && !stage && !older_than && !cause; }
};

/// Newest first. With `whole`, each has its payload in base64.
[[nodiscard]] Report list_dead_letters(Transaction& transaction, const LetterFilter& filter,
                                       std::optional<std::size_t> limit, bool whole = false);
/// By source, stage and cause, largest group first. Errors that differ only in their numbers have one cause.
[[nodiscard]] Report group_dead_letters(Transaction& transaction, const LetterFilter& filter);
/// Oldest first.
[[nodiscard]] std::vector<std::int64_t> select_dead_letters(Transaction& transaction, const LetterFilter& filter,
                                                            std::optional<std::size_t> limit = {});
std::int64_t purge_dead_letters(Transaction& transaction, const LetterFilter& filter);

/// A dead letter that this transaction alone may replay.
struct ClaimedLetter {
  std::int64_t id = 0;
  /// Its place and its leaf.
  model::LogEntry entry;
  std::int32_t watchlist = 0;
  bool doubted = false;
};

struct StoredWatchlist {
  std::vector<std::string> domains;
  std::string searches;
  bool archive = false;
};

/// Nothing if it is gone.
[[nodiscard]] std::optional<ClaimedLetter> claim_dead_letter(Transaction& transaction, std::int64_t id);
[[nodiscard]] StoredWatchlist read_watchlist(Transaction& transaction, std::int32_t number);
/// Writes what the entry turned out to hold, if anything, and removes the dead letter unless there is a `name_error`.
runtime::Outcome revive(Transaction& transaction, const ClaimedLetter& letter, std::optional<model::LogEntry> entry,
                        const HitSettings& settings);
void note_failed_replay(Transaction& transaction, std::int64_t id, const std::string& stage, const std::string& error);

}  // namespace weir::store
