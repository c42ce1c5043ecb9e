#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/store/finding_writer.hpp"
#include "weir/store/sql.hpp"

/// Who reads which log, and how far each has been read. Lease times come from the database's clock.
namespace weir::store {

struct Applicant {
  /// Names the state directory: a daemon takes over at once from its own predecessor.
  std::string installation;
  std::string host;
  std::vector<std::string> domains;
  /// What else it looks for, as any text that is the same for the same rules.
  std::string searches;
  bool archive = false;
};

struct Membership {
  std::int64_t daemon = 0;
  std::int32_t watchlist = 0;
};

struct Admission {
  std::optional<Membership> membership;
  /// Without a membership: the host of a running daemon whose watchlist differs.
  std::string conflicting_host;
};

[[nodiscard]] Admission join(Transaction& transaction, const Applicant& applicant);
/// Extends the daemon's leases. Returns false if they have already run out; it must then join again.
[[nodiscard]] bool renew(Transaction& transaction, Membership member);
void leave(Transaction& transaction, Membership member);

/// Records the current list. A log that the first list did not have is read from its beginning.
void register_logs(Transaction& transaction, std::span<const model::LogInfo> logs, bool from_beginning);

/// Replaces the reasons for which logs of the current list cannot be read.
void set_list_errors(Transaction& transaction, const std::vector<std::string>& errors);

/// Notes it if every log has by now been read from its beginning to a head, under this watchlist alone.
void note_full_reading(Transaction& transaction, Membership member);

/// Gives up every lease but those of `kept`, and takes those of the `wanted` logs that are free.
[[nodiscard]] std::vector<model::Assignment> exchange_leases(Transaction& transaction, Membership member,
                                                             const std::vector<std::int32_t>& kept,
                                                             const std::vector<std::string>& wanted);

/// Returns those of `leases` that still hold. None of them can be taken over until the transaction ends.
[[nodiscard]] std::set<model::Lease> hold_leases(Transaction& transaction, const std::set<model::Lease>& leases);

struct AppliedUpdates {
  std::set<model::Lease> held_leases;
  /// Misbehaviour, and recoveries from it, for `write_findings`.
  std::vector<FindingReport> reports;
};

/// Applies each update whose lease still holds.
[[nodiscard]] AppliedUpdates apply_updates(Transaction& transaction, std::span<const model::LogUpdate> updates);

}  // namespace weir::store
