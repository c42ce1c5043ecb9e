#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "weir/store/reports.hpp"

namespace weir::store {

struct FindingEvents {
  /// As `list_findings` gives them, oldest first.
  Report::array_t findings;
  std::string cursor;
  bool more = false;
};

/// Some of the findings that were made, rescored or decided after `cursor`, whichever process wrote them. An empty
/// cursor means now. Throws `runtime::Rejected` for one that this did not give.
[[nodiscard]] FindingEvents read_finding_events(Transaction& transaction, std::string_view cursor);

}  // namespace weir::store
