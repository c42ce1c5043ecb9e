#pragma once

#include <string>
#include <vector>

#include "weir/model/finding.hpp"
#include "weir/store/sql.hpp"

/// Findings and evidence from the sources' responses.
namespace weir::store {

/// Returns the inserted findings. A finding without a key is an event, and is dropped if it repeats its subject's last.
std::vector<model::Finding> write_source_findings(Transaction& transaction, std::vector<model::Finding> findings);

/// Stores `evidence`, and rescores the lookalikes and patterns at or below its domains.
void write_evidence(Transaction& transaction, const std::string& source, const std::vector<model::Evidence>& evidence);

}  // namespace weir::store
