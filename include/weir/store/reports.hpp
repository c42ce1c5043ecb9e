#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "weir/store/connection.hpp"

/// What operators read. Times are in UTC.
namespace weir::store {

using Report = nlohmann::ordered_json;

/// Seconds since 1970. Either end may be open.
struct Period {
  std::optional<std::int64_t> since;
  std::optional<std::int64_t> until;
};

/// What is empty or absent selects all.
struct FindingFilter {
  std::vector<std::int64_t> ids;
  std::vector<std::string> kinds;
  std::vector<std::string> statuses;
  int min_score = 0;
  /// A part of the subject, in any case.
  std::string subject;
  std::optional<std::string> exact_subject;
  /// Of its first sighting.
  Period period;
  std::optional<std::int64_t> below_id;
  /// If set, the oldest come first.
  std::optional<std::int64_t> above_id;
  std::optional<std::size_t> limit;
};

[[nodiscard]] Report list_findings(Transaction& transaction, const FindingFilter& filter);
/// Calls `visit` with each non-empty page of `list_findings`, outside any transaction, so that `visit` may block.
void visit_finding_pages(Connection& connection, const FindingFilter& filter,
                         const std::function<void(Report&)>& visit);
[[nodiscard]] Report list_breakers(Transaction& transaction);
/// Oldest first, beginning with each breaker's last change before `since`.
[[nodiscard]] Report list_breaker_changes(Transaction& transaction, std::int64_t since);
/// An object with `daemons`, `lanes`, `logs`, `queues`, `alerts`, `caveats`, `breakers`, `gaps`, `coverage`,
/// `domains_without_baseline`, `warnings`, `findings` and `dead_letters`.
[[nodiscard]] Report read_status(Transaction& transaction);
/// An object with the range that each of the `logs` took in, what is `missing`, and whether it is `complete`.
[[nodiscard]] Report read_coverage(Transaction& transaction, const Period& period);

}  // namespace weir::store
