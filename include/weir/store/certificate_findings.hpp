#pragma once

#include <vector>

#include "weir/model/observation.hpp"
#include "weir/store/hits.hpp"

/// Findings of kind `certificate`, and the history entries that they add.
namespace weir::store {

/// Ignores `hits` without a `match`. Returns the findings that had no log entry before.
[[nodiscard]] std::vector<EntryFinding> write_logged_certificates(Transaction& transaction,
                                                                  const std::vector<Hit>& hits,
                                                                  const model::TrustSettings& settings);

/// Stores certificates from crt.sh, and gives each a finding unless a log entry has. Returns the inserted findings.
[[nodiscard]] std::vector<model::Finding> write_past_certificates(
    Transaction& transaction, const std::vector<model::PastCertificate>& certificates,
    const model::TrustSettings& settings);

}  // namespace weir::store
