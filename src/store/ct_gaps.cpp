#include "weir/store/ct_gaps.hpp"

#include <format>

#include "weir/model/source_names.hpp"

namespace weir::store {
namespace {

/// A log can be retired more than once, so the key includes the time of its removal from the list.
std::string make_retirement_key(const std::string& log_id, const std::string& unlisted_at) {
  return std::format("retired {} {}", log_id, unlisted_at);
}

/// Identifies one pause of the archive by its start. It is NULL while no gap is open.
Value read_archive_pause_key(Transaction& transaction) {
  const Row row =
      transaction
          .query("SELECT 'archive ' || min(since) FROM weir.ct_gaps WHERE kind = 'not archived' AND until IS NULL")
          .at(0);
  return row.is_null(0) ? Value{} : row.text(0);
}

}  // namespace

RetirementProgress advance_retirements(Transaction& transaction, const std::vector<std::string>& readable_logs) {
  RetirementProgress progress;
  for (const Row& row : transaction.query(R"(
         WITH finished AS (
           UPDATE weir.ct_logs SET draining = false WHERE id IN (
             SELECT id FROM weir.ct_logs WHERE draining AND error IS NULL AND last_head_at > unlisted_at
               AND history_size IS NULL AND next_index >= tree_size AND (adrift OR matched_size >= tree_size)
             FOR NO KEY UPDATE SKIP LOCKED)
           RETURNING id)
         DELETE FROM weir.ct_gaps USING weir.ct_logs
         WHERE id = log AND kind = 'retired' AND (listed OR id IN (TABLE finished))
         RETURNING log_id, extract(epoch FROM until))")) {
    progress.reports.push_back(
        make_recovery_report("silence", make_retirement_key(row.text(0), row.text(1)), "it can be read again"));
  }
  // A list that shares no log with the last one is the operator's choice, so its gaps raise no alert.
  for (const Row& row : transaction.query(R"(
         WITH draining AS (
           SELECT *, log_id = ANY($1::text[]) OR EXISTS (
             SELECT FROM weir.daemons WHERE expires_at > now() AND log_id = ANY(offers)) AS has_address
           FROM weir.ct_logs WHERE draining FOR NO KEY UPDATE SKIP LOCKED),
         unreadable AS (SELECT * FROM draining WHERE NOT has_address OR failing_since < now() - interval '3s'),
         abandoned AS (
           UPDATE weir.ct_logs SET draining = false WHERE id IN (
             SELECT id FROM unreadable WHERE NOT has_address OR failing_since < now() - interval '7 days')),
         added AS (
           INSERT INTO weir.ct_gaps (log, kind, begin_index, since, until)
           SELECT id, 'retired', coalesce(history_size, next_index),
                  least(coalesce(last_head_at, listed_at), unlisted_at - interval '1s'), unlisted_at
           FROM unreadable WHERE id NOT IN (SELECT log FROM weir.ct_gaps WHERE kind = 'retired')
           RETURNING log, begin_index)
         SELECT log_id, name, begin_index, CASE WHEN has_address THEN error END, extract(epoch FROM unlisted_at)
         FROM added JOIN unreadable u ON id = log
         WHERE has_address OR EXISTS (SELECT FROM weir.ct_logs WHERE listed AND listed_at < u.unlisted_at))",
                                          readable_logs)) {
    progress.reports.push_back(
        {.finding = {
             .kind = "silence",
             .key = make_retirement_key(row.text(0), row.text(4)),
             .subject = model::log_source(row.text(1)),
             .score = model::health_score,
             .reasons = {std::format("the log was retired, and any entries from {} on were not read", row.text(2)),
                         row.is_null(3) ? "the log list no longer has its address" : row.text(3)}}});
  }
  for (const Row& row : transaction.query("SELECT log_id FROM weir.ct_logs WHERE draining"))
    progress.draining_logs.insert(row.text(0));
  return progress;
}

std::vector<FindingReport> open_archive_gaps(Transaction& transaction, const std::string& reason) {
  const Rows opened = transaction.query(R"(
    INSERT INTO weir.ct_gaps (log, kind, begin_index, since)
    SELECT id, 'not archived', coalesce(history_size, next_index), now() FROM weir.ct_logs
    WHERE (listed OR draining) AND id NOT IN (SELECT log FROM weir.ct_gaps WHERE kind = 'not archived' AND until IS NULL)
    RETURNING log)");
  if (opened.empty()) return {};
  return {{.finding = {.kind = "silence",
                       .key = read_archive_pause_key(transaction).value(),
                       .subject = "archive",
                       .score = model::health_score,
                       .reasons = {reason}}}};
}

std::vector<FindingReport> close_archive_gaps(Transaction& transaction) {
  const Value key = read_archive_pause_key(transaction);
  if (!key) return {};
  transaction.query(R"(
    UPDATE weir.ct_gaps SET until = now(), end_index = tree_size FROM weir.ct_logs
    WHERE id = log AND kind = 'not archived' AND until IS NULL)");
  return {make_recovery_report("silence", *key)};
}

}  // namespace weir::store
