#pragma once

#include <set>
#include <string>
#include <vector>

#include "weir/store/finding_writer.hpp"

/// Records what weir could not read or archive. The caller passes the reports to `write_findings`.
namespace weir::store {

struct RetirementProgress {
  /// The IDs of the logs that have left the list and are still to be read up to their final head.
  std::set<std::string> draining_logs;
  std::vector<FindingReport> reports;
};

/// Finishes each draining log that has been read, and records a gap for one that fails or has no address: it is
/// neither among `readable_logs`, the IDs in this daemon's list, nor offered by a live daemon.
[[nodiscard]] RetirementProgress advance_retirements(Transaction& transaction,
                                                     const std::vector<std::string>& readable_logs);

/// Opens a gap for each log that has none. Call it before a cursor passes an entry that was not archived.
[[nodiscard]] std::vector<FindingReport> open_archive_gaps(Transaction& transaction, const std::string& reason);
/// Call it after committing a tree size that covers every entry that was not archived.
[[nodiscard]] std::vector<FindingReport> close_archive_gaps(Transaction& transaction);

}  // namespace weir::store
