#include "weir/store/retention.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "first_column.hpp"
#include "locks.hpp"
#include "weir/store/erasure.hpp"

namespace weir::store {
namespace {

constexpr std::size_t batch = 1000;

/// Runs `sql`, with the end of the retention as {0} and the batch's size as {1}. It gives a row for each deletion.
Rows prune(Transaction& transaction, Pruning& pruning, std::string_view sql, std::size_t size = batch) {
  Rows rows =
      transaction.query(fmt::format(fmt::runtime(sql), "now() - $1::int8 * interval '1s'", size), pruning.age.count());
  pruning.deleted += rows.size();
  pruning.finished = rows.size() < size;
  return rows;
}

}  // namespace

void prune_archive(Transaction& transaction, Pruning& pruning) {
  // The position passes over the hits, which stay and gather at the old end.
  const Row stretch = transaction
                          .query(R"(
    SELECT max(first_seen), count(*) FROM (
      SELECT first_seen FROM weir.certificates WHERE first_seen > $1 AND first_seen < now() - $2::int8 * interval '1s'
      ORDER BY 1 LIMIT $3) oldest)",
                                 pruning.position, pruning.age.count(), batch)
                          .at(0);
  pruning.finished = stretch.number<std::size_t>(1) < batch;
  if (stretch.is_null(0)) return;
  take_lock(transaction, certificates_lock);
  const std::vector<std::string> gone = first_column(transaction.query(R"(
    DELETE FROM weir.certificates c WHERE first_seen > $1 AND first_seen <= $2
      AND (SELECT true FROM weir.findings WHERE kind = 'certificate' AND key = encode(c.tbs_sha256, 'hex')) IS NULL
      AND (SELECT true FROM weir.finding_certificates f WHERE f.tbs_sha256 = c.tbs_sha256 LIMIT 1) IS NULL
    RETURNING tbs_sha256)",
                                                                       pruning.position, stretch.text(0)));
  // A row that is locked is being doubted or retracted, by a transaction that may be waiting for this one.
  transaction.query(R"(
    DELETE FROM weir.ct_sightings WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM weir.ct_sightings WHERE tbs_sha256 = ANY($1::bytea[]) FOR UPDATE SKIP LOCKED)))",
                    gone);
  pruning.position = stretch.text(0);
  pruning.deleted += gone.size();
}

void prune_answers(Transaction& transaction, Pruning& pruning) {
  prune(transaction, pruning, R"(
    DELETE FROM weir.answers WHERE ctid = ANY(ARRAY(
      SELECT ctid FROM weir.answers WHERE polled_at IS NULL AND fetched_at < {0} LIMIT {1} FOR UPDATE SKIP LOCKED))
    RETURNING 1)");
}

void prune_alerts(Transaction& transaction, Pruning& pruning) {
  prune(transaction, pruning, R"(
    WITH old AS (
      SELECT a.id, finding FROM weir.alerts a JOIN weir.findings f ON f.id = finding WHERE delivered_at < {0}
      LIMIT {1} FOR NO KEY UPDATE SKIP LOCKED),
    noted AS (UPDATE weir.findings SET alerts_pruned = true WHERE id IN (SELECT finding FROM old))
    DELETE FROM weir.alerts WHERE id IN (SELECT id FROM old) RETURNING 1)");
}

void prune_personal_data(Transaction& transaction, Pruning& pruning) {
  constexpr std::size_t people_in_a_batch = 20;
  // Whoever a poll still has stays, or the next one would report them as new.
  const Rows people = prune(transaction, pruning, R"(
    WITH polled AS (
      SELECT f.* FROM weir.facts f
      WHERE source = 'ares' AND subject IN (SELECT subject FROM weir.polls WHERE source = 'ares'))
    SELECT type, key FROM weir.entities WHERE type IN ('person', 'company') AND last_seen < {0}
      AND weir.is_personal(type, attributes)
      AND key NOT IN (SELECT about FROM polled UNION SELECT edge[2] FROM polled WHERE edge IS NOT NULL) LIMIT {1})",
                            people_in_a_batch);
  for (const Row& person : people) forget(transaction, {person.text(0), person.text(1)});
}

void prune_installations(Transaction& transaction, Pruning& pruning) {
  prune(transaction, pruning, R"(
    WITH gone AS (
      DELETE FROM weir.installations WHERE installation IN (
        SELECT installation FROM weir.installations WHERE seen_at < {0} LIMIT {1} FOR UPDATE SKIP LOCKED)
      RETURNING installation),
    polls AS (DELETE FROM weir.polls WHERE installation IN (TABLE gone)),
    targets AS (DELETE FROM weir.alert_targets WHERE installation IN (TABLE gone)),
    troubles AS (DELETE FROM weir.troubles WHERE installation IN (TABLE gone)),
    changes AS (DELETE FROM weir.breaker_changes WHERE installation IN (TABLE gone))
    TABLE gone)");
}

void note_presence(Transaction& transaction, const std::string& installation) {
  transaction.query(
      "INSERT INTO weir.installations VALUES ($1) ON CONFLICT (installation) DO UPDATE SET seen_at = now()",
      installation);
}

void set_config_warnings(Transaction& transaction, const std::string& installation,
                         const std::vector<std::string>& warnings) {
  transaction.query("UPDATE weir.installations SET warnings = $2 WHERE installation = $1", installation, warnings);
}

void prune_findings(Transaction& transaction, Pruning& pruning) {
  prune(transaction, pruning, R"(
    DELETE FROM weir.findings WHERE id = ANY(ARRAY(
      SELECT id FROM weir.findings f WHERE status <> 'new' AND last_seen < {0}
        AND NOT EXISTS (SELECT FROM weir.decisions WHERE finding = f.id AND decided_at >= {0})
      LIMIT {1} FOR UPDATE SKIP LOCKED))
    RETURNING 1)");
}

void prune_dead_letters(Transaction& transaction, Pruning& pruning) {
  prune(transaction, pruning, R"(
    DELETE FROM weir.dead_letters WHERE id = ANY(ARRAY(
      SELECT id FROM weir.dead_letters WHERE failed_at < {0} LIMIT {1} FOR UPDATE SKIP LOCKED))
    RETURNING 1)");
}

}  // namespace weir::store
