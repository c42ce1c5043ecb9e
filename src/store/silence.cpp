#include "weir/store/silence.hpp"

#include <fmt/format.h>

#include "locks.hpp"
#include "weir/model/text.hpp"
#include "weir/store/finding_writer.hpp"

namespace weir::store {

std::vector<model::Finding> track_silence(Transaction& transaction, const std::string& installation,
                                          const std::map<std::string, std::string>& troubles, bool with_logs,
                                          runtime::Duration patience) {
  Columns<2> rows;
  for (const auto& [source, reason] : troubles) rows.add(source, model::printable(reason, 500));
  const std::int64_t milliseconds = patience / std::chrono::milliseconds{1};
  // A log is in trouble until its cursor passes the size that it had when the trouble began.
  const Rows recovered = transaction.query(R"(
    WITH present AS (
      SELECT *, NULL::bigint AS mark FROM unnest($2::text[], $3::text[]) AS t (source, reason) UNION ALL
      SELECT 'ct', coalesce('cannot follow ' || min(error), 'there is no list of logs'), NULL
      FROM weir.ct_list_errors HAVING $4 AND (count(*) > 0 OR NOT EXISTS (SELECT FROM weir.ct_logs WHERE listed))
      UNION ALL
      (SELECT DISTINCT ON (name) 'ct:' || name,
              coalesce(error,
                       CASE WHEN next_index < tree_size
                            THEN format('it is %s entries behind', tree_size - next_index) END,
                       'it gives no new head'), tree_size
       FROM weir.ct_logs l LEFT JOIN weir.troubles t ON (installation, source) = ($1, 'ct:' || name)
       WHERE $4 AND listed AND (error IS NOT NULL OR next_index < coalesce(mark, tree_size)
         OR (t.finding IS NOT NULL AND next_index + 10000 < tree_size)
         OR coalesce(last_head_at, listed_at) < now() - greatest($5::int8 * interval '1ms', '5 min')))),
    noted AS (
      INSERT INTO weir.troubles AS t (installation, source, reason, mark) SELECT $1, * FROM present
      ON CONFLICT (installation, source) DO UPDATE SET reason = excluded.reason, seen_at = now(),
        since = CASE WHEN t.seen_at < now() - interval '1 min' AND t.finding IS NULL THEN now() ELSE t.since END),
    ended AS (
      DELETE FROM weir.troubles WHERE installation = $1 AND source NOT IN (SELECT source FROM present)
      RETURNING finding)
    SELECT key FROM weir.findings WHERE id IN (TABLE ended))",
                                           installation, rows, with_logs, milliseconds);
  // Daemons share most of their troubles, and the first to report one speaks for all.
  const char* const unreported = R"(
    FROM weir.troubles t WHERE installation = $1 AND finding IS NULL AND since <= now() - $2::int8 * interval '1ms'
      AND NOT EXISTS (SELECT FROM weir.troubles other WHERE other.source = t.source AND other.finding IS NOT NULL
                        AND other.seen_at > now() - interval '1 min'))";
  transaction.query(fmt::format("SELECT pg_advisory_xact_lock($3) {}", unreported), installation, milliseconds,
                    silence_lock);
  const Rows overdue = transaction.query(fmt::format(R"(
    SELECT gen_random_uuid(), source, reason,
           to_char(since, '"findings from it may be late or missing since "YYYY-MM-DD HH24:MI" UTC"') {})",
                                                     unreported),
                                         installation, milliseconds);
  std::vector<FindingReport> reports;
  for (const Row& row : overdue) {
    reports.push_back({.finding = {.kind = "silence",
                                   .key = row.text(0),
                                   .subject = row.text(1),
                                   .score = model::health_score,
                                   .reasons = {row.text(3), row.text(2)}}});
  }
  for (const Row& row : recovered) reports.push_back(make_recovery_report("silence", row.text(0)));
  std::vector<model::Finding> findings = write_and_list_inserted(transaction, reports);
  for (const model::Finding& finding : findings) {
    transaction.query(R"(
      UPDATE weir.troubles SET finding = (SELECT id FROM weir.findings WHERE (kind, key) = ('silence', $3))
      WHERE (installation, source) = ($1, $2))",
                      installation, finding.subject, finding.key);
  }
  return findings;
}

}  // namespace weir::store
