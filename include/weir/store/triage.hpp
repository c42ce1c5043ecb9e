#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/finding.hpp"
#include "weir/store/reports.hpp"

namespace weir::store {

using model::finding_statuses;
inline constexpr std::size_t max_reason_size = 10'000;

struct Decision {
  std::string status;
  std::string by;
  std::optional<std::string> reason;
};

void decide(Transaction& transaction, const std::vector<std::int64_t>& findings, const Decision& decision);

/// The finding as `list_findings` gives it, with its `certificates`, `enrichment`, `queued` jobs, `related` findings,
/// `alerts` and `decisions`. Null if there is no such finding.
[[nodiscard]] Report read_case(Transaction& transaction, std::int64_t id);

}  // namespace weir::store
