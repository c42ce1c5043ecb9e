#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/runtime/record.hpp"
#include "weir/store/hits.hpp"

/// What is stored from log entries. Writing a batch again changes nothing but `last_seen`.
namespace weir::store {

using EntryRecords = std::span<const runtime::Record<model::LogEntry>>;

struct WrittenEntries {
  /// For each record: `dead` if its `name_error` gave a new dead letter, `stored` if it gave a new certificate or
  /// finding, `handed_back` if its lease is gone, and otherwise `duplicate`.
  std::vector<runtime::Outcome> outcomes;
  /// The new ones.
  std::vector<EntryFinding> findings;
};

/// Why `record` is a dead letter: its `failure`, or else its `name_error`.
[[nodiscard]] runtime::Failure get_failure(const runtime::Record<model::LogEntry>& record);

/// Writes certificates, where they were seen, and the findings, graph and jobs for the hits.
/// Entries that are `doubted` come from a replay, not from the log: they neither lift a doubt nor cast one.
[[nodiscard]] WrittenEntries write_entries(Transaction& transaction, std::int32_t watchlist, EntryRecords records,
                                           const HitSettings& settings, bool doubted = false);

/// Returns `dead` for a new dead letter, and otherwise as `write_entries`.
[[nodiscard]] std::vector<runtime::Outcome> write_dead_letters(Transaction& transaction, std::int32_t watchlist,
                                                               EntryRecords records);

/// Marks what is stored from the ranges that are about to be read again.
void doubt_entries(Transaction& transaction, const std::vector<const model::LogUpdate*>& updates);

/// Deletes the doubted rows that these logs' verified ranges turned out not to hold, with the certificates and
/// findings that rested on them alone. Returns the subjects of those findings.
[[nodiscard]] std::vector<std::string> retract_entries(Transaction& transaction, const std::set<model::Lease>& leases);

}  // namespace weir::store
