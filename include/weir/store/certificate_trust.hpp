#pragma once

#include <cstdint>
#include <vector>

#include "weir/model/certificate.hpp"
#include "weir/model/finding.hpp"
#include "weir/store/sql.hpp"

/// What operators' decisions and `watch.issuers` change about stored certificates.
namespace weir::store {

/// Dismissing a certificate's finding accepts its issuer and key. Confirming it makes all that it had added new again.
void apply_decision_to_history(Transaction& transaction, const std::vector<std::int64_t>& finding_ids,
                               model::FindingStatus status);

/// Rescores the unexpired certificates if `settings.issuers` has changed and is not empty.
void rescore_certificates(Transaction& transaction, const model::TrustSettings& settings);

}  // namespace weir::store
