#pragma once

#include <vector>

#include "weir/store/hits.hpp"

/// Findings of kinds `lookalike` and `pattern`, each of which gathers the certificates of one subject.
namespace weir::store {

struct WrittenNameFindings {
  std::vector<EntryFinding> inserted;
  /// The subjects that have their first unexpired certificate.
  std::vector<model::Lead> leads;
};

[[nodiscard]] WrittenNameFindings write_name_findings(Transaction& transaction, const std::vector<Hit>& hits);

/// Detaches the certificates with `hashes`, in hexadecimal, and rescores their findings from the remaining ones.
/// Returns the IDs of the findings that have none left.
[[nodiscard]] std::vector<std::int64_t> detach_certificates(Transaction& transaction,
                                                            const std::vector<std::string>& hashes);

}  // namespace weir::store
