#pragma once

#include <cstdint>
#include <vector>

#include "weir/policy/finding_policy.hpp"
#include "weir/store/sql.hpp"

namespace weir::store {

struct FindingTransition {
  std::int64_t id = 0;
  model::AlertQueue queue = model::AlertQueue::third_party;
  Value parent_domain;
  /// Null for a new finding.
  const policy::FindingState* previous = nullptr;
  const policy::FindingState* current = nullptr;
};

/// The last step of `write_findings`: stores the alerts that `policy::FindingPolicy` selects.
void raise_alerts(Transaction& transaction, std::vector<FindingTransition> transitions);

}  // namespace weir::store
