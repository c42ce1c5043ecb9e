#include "weir/store/finding_events.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "first_column.hpp"
#include "weir/model/text.hpp"

namespace weir::store {

/// A cursor is a snapshot. Part of the way to a later one, it also has that snapshot, and the last id given.
FindingEvents read_finding_events(Transaction& transaction, std::string_view cursor) {
  constexpr std::size_t page = 500;
  const std::string now = transaction.query("SELECT pg_current_snapshot()")[0].text(0);
  if (cursor.empty()) return {.cursor = now};
  const std::string_view from = model::take_until(cursor, '/');
  const std::string_view to = cursor.empty() ? now : model::take_until(cursor, '/');
  const std::vector<std::int64_t> ids = first_numbers(transaction.query(R"(
    SELECT id FROM weir.findings
    WHERE changed_in >= pg_snapshot_xmin($1::pg_snapshot) AND NOT pg_visible_in_snapshot(changed_in, $1)
      AND changed_in < pg_snapshot_xmax($2::pg_snapshot) AND pg_visible_in_snapshot(changed_in, $2)
      AND id > $3::int8
    ORDER BY id LIMIT $4)",
                                                                        from, to, cursor.empty() ? "0" : cursor, page));
  FindingEvents events{.cursor = std::string{to}, .more = ids.size() == page};
  if (events.more) events.cursor = fmt::format("{}/{}/{}", from, to, ids.back());
  if (!ids.empty()) events.findings = list_findings(transaction, {.ids = ids});
  std::ranges::reverse(events.findings);
  return events;
}

}  // namespace weir::store
