#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/graph.hpp"
#include "weir/model/job.hpp"
#include "weir/model/score.hpp"

namespace weir::model {

struct Change {
  std::string about;
  std::string what;
  std::optional<std::string> before;
  std::optional<std::string> after;
  /// The CVSS score of a new vulnerability.
  std::optional<double> severity;
};

enum class FindingStatus : std::uint8_t { undecided, confirmed, dismissed };
inline constexpr std::array finding_statuses{"new", "confirmed", "dismissed"};

/// `name` must be one of `finding_statuses`.
[[nodiscard]] constexpr FindingStatus parse_finding_status(std::string_view name) {
  return static_cast<FindingStatus>(std::ranges::find(finding_statuses, name) - finding_statuses.begin());
}

/// A thing behind a finding, for other services to look into.
struct Lead {
  Node node;
  int score = 0;
};
using Enricher = std::function<std::vector<Job>(const Lead&)>;

struct Finding {
  std::string kind;
  /// What makes two reports one finding. Empty for an event, which is new unless it repeats the subject's last.
  std::string key;
  std::string subject;
  int score = 0;
  std::vector<std::string> reasons;
  std::vector<Change> changes;
  std::optional<Node> lead;
};

/// Adds to the score of the findings about a third party's domain.
struct Evidence {
  std::string domain;
  int points = 0;
  std::string reason;
  /// The entry that it adds to `Signals::kinds`, or empty. With one, it does not apply to the names below `domain`.
  std::string signal;
};

inline constexpr std::array finding_kinds{"certificate",      "lookalike",      "pattern",          "host_change",
                                          "reputation",       "company_change", "company_namesake", "app",
                                          "log_misbehaviour", "silence"};

}  // namespace weir::model
