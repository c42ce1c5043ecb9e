#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "weir/policy/certificate_history.hpp"
#include "weir/store/sql.hpp"

/// The stored `policy::CertificateHistory`. Call these under `lock_findings`.
namespace weir::store {

/// An entry, and the ID of the finding whose certificate has it.
using HistoryAddition = std::pair<policy::HistoryEntry, std::int64_t>;

/// Returns the entries with one of `keys`.
[[nodiscard]] policy::CertificateHistory read_history(Transaction& transaction,
                                                      const std::set<policy::HistoryKey>& keys);
void add_history(Transaction& transaction, const std::vector<HistoryAddition>& additions);
/// Deletes the entries that `finding_ids` added with one of `trust_levels`.
void delete_history(Transaction& transaction, const std::vector<std::int64_t>& finding_ids,
                    const std::vector<policy::Trust>& trust_levels);
/// Deletes the `Trust::reported` entry of each of `keys`, whichever finding added it.
void delete_reported_keys(Transaction& transaction, const std::vector<policy::HistoryKey>& keys);

}  // namespace weir::store
