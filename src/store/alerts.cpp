#include "weir/store/alerts.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "locks.hpp"
#include "select.hpp"

namespace weir::store {

void subscribe(Transaction& transaction, const std::string& installation,
               const std::vector<Subscription>& subscriptions) {
  Columns<3> rows;
  for (const auto& [target, min_score, digest_score] : subscriptions) rows.add(target, min_score, digest_score);
  take_lock(transaction, alerts_lock);
  // An installation that is gone must not keep a lower threshold for a target of the same name.
  transaction.query(R"(
    DELETE FROM weir.alert_targets WHERE installation = $4
      OR (installation NOT IN (SELECT installation FROM weir.running_daemons)
      AND name IN (SELECT name FROM unnest($1::text[], $2::int[], $3::int[]) AS t (name))))",
                    rows, installation);
  transaction.query(
      "INSERT INTO weir.alert_targets (name, min_score, digest_score, installation) SELECT *, $4::text FROM "
      "unnest($1::text[], $2::int[], $3::int[])",
      rows, installation);
}

std::vector<model::AlertQueue> list_waiting_queues(Transaction& transaction, const std::string& target) {
  std::vector<model::AlertQueue> queues;
  for (const Row& row : transaction.query(R"(
         SELECT queue FROM weir.alerts WHERE target = $1 AND message IS NULL AND urgent UNION
         (SELECT 0 FROM weir.alerts WHERE target = $1 AND message IS NULL AND NOT urgent LIMIT 1) ORDER BY 1 DESC)",
                                          target)) {
    queues.push_back(static_cast<model::AlertQueue>(row.number(0)));
  }
  return queues;
}

model::Backlog lock_backlog(Transaction& transaction, const std::string& target, model::AlertQueue queue) {
  take_lock(transaction, alerts_lock);
  // A message that has failed three times may be at fault itself, so it holds up no others. Five are an outage,
  // or five that are refused: only a new message can tell, so one is let through after ten minutes, and then ever
  // more rarely, or a long outage would end in a storm.
  const Row row = transaction
                      .query(R"(
    SELECT (SELECT count(*) FROM weir.alerts WHERE target = $1 AND message IS NULL AND urgent AND queue = $2),
           (SELECT extract(epoch FROM now() - min(raised_at))::int8 FROM weir.alerts
            WHERE target = $1 AND message IS NULL AND NOT urgent AND $2 = 0),
           (SELECT coalesce(bool_or(failures < 3), false)
              OR (count(*) FILTER (WHERE answers_seen = answers) >= 5
                  AND now() - max(queued_at) < greatest(interval '10 min', max(queued_at) - min(queued_at)))
            FROM weir.jobs LEFT JOIN weir.meters USING (gate) WHERE gate = $1 AND priority / $3 = $2),
           count(*) FILTER (WHERE NOT is_digest AND packed_at > now() - interval '10 min'),
           count(*) FILTER (WHERE is_digest),
           extract(epoch FROM now() - max(packed_at) FILTER (WHERE is_digest))::int8
    FROM weir.recent_messages WHERE target = $1 AND queue = $2 AND packed_at > now() - interval '1h')",
                             target, std::to_underlying(queue), model::alert_queue_priority_step)
                      .at(0);
  const auto seconds = [&](std::size_t column) {
    return row.is_null(column) ? std::nullopt : std::optional{std::chrono::seconds{row.number(column)}};
  };
  return {.queue = queue,
          .urgent = row.number(0),
          .quiet_for = seconds(1),
          .busy = row.flag(2),
          .singles = row.number(3),
          .digests = row.number(4),
          .since_digest = seconds(5)};
}

Report pack_alerts(Transaction& transaction, const std::string& target, const model::Packing& packing) {
  transaction.query(R"(
    DELETE FROM weir.alerts WHERE id IN (
      SELECT a.id FROM weir.alerts a JOIN weir.findings f ON f.id = finding
      WHERE target = $1 AND message IS NULL AND urgent = $2
        AND (status = 'dismissed' OR (NOT urgent AND EXISTS (
          SELECT FROM weir.alerts louder
          WHERE (louder.finding, louder.target, louder.reopenings) = (a.finding, $1, a.reopenings) AND louder.urgent)))
      FOR UPDATE OF a SKIP LOCKED))",
                    target, packing.urgent);
  const std::string digest = transaction.query("SELECT gen_random_uuid()").at(0).text(0);
  // The highest-scoring alert of each kind is described, whatever the scores of other kinds.
  Report alerts = select_from(transaction, R"(
    WITH best AS (
      SELECT a.id, score, kind FROM weir.alerts a JOIN weir.findings f ON f.id = finding
      WHERE target = $1 AND message IS NULL AND urgent = $2 AND (queue = $7 OR NOT urgent)
      ORDER BY score DESC, finding LIMIT $4 FOR UPDATE OF a SKIP LOCKED),
    taken AS (
      UPDATE weir.alerts a SET message = CASE WHEN $3 THEN $5::uuid ELSE a.id END FROM best WHERE a.id = best.id
      RETURNING a.id, raised_at, finding, score, kind, message, parent_domain),
    stale AS (DELETE FROM weir.recent_messages WHERE packed_at < now() - interval '1h'),
    noted AS (
      INSERT INTO weir.recent_messages (target, is_digest, queue) SELECT $1, $3, $7 FROM taken WHERE $2 GROUP BY message),
    described AS (
      SELECT *, count(*) OVER (PARTITION BY kind) AS kind_count FROM taken
      ORDER BY row_number() OVER (PARTITION BY kind ORDER BY score DESC, finding) > 1, score DESC, finding LIMIT $6))",
                              R"(
    SELECT id, raised_at::timestamptz(0), finding, kind_count, parent_domain, coalesce(sibling_count, 0) AS sibling_count
    FROM described LEFT JOIN (
      SELECT parent_domain, count(*) - 1 AS sibling_count FROM weir.findings
      WHERE parent_domain = ANY(ARRAY(SELECT parent_domain FROM described)) GROUP BY 1) s USING (parent_domain)
    ORDER BY score DESC, finding)",
                              target, packing.urgent, packing.digest, packing.taken, digest, packing.described,
                              std::to_underlying(packing.queue));
  FindingFilter filter;
  for (const Report& alert : alerts) filter.ids.push_back(alert.at("finding"));
  std::map<std::int64_t, Report> findings;
  for (const Report& finding : alerts.empty() ? alerts : list_findings(transaction, filter))
    findings.emplace(finding.at("id"), finding);
  std::map<std::string, std::int64_t> kind_counts;
  for (Report& alert : alerts) {
    alert["finding"] = findings.at(alert.at("finding"));
    kind_counts[alert["finding"].at("kind")] = alert.at("kind_count");
    alert.erase("kind_count");
    if (alert.at("sibling_count") > 0) continue;
    alert.erase("parent_domain");
    alert.erase("sibling_count");
  }
  const std::int64_t count = std::ranges::fold_left(kind_counts | std::views::values, std::int64_t{0}, std::plus{});
  return {{"id", digest}, {"count", count}, {"kinds", kind_counts}, {"alerts", alerts}};
}

Report take_retractions(Transaction& transaction, const std::string& target, const model::Packing& packing) {
  Report alerts = select_from(transaction, R"(
    WITH taken AS (
      DELETE FROM weir.retractions WHERE alert IN (
        SELECT alert FROM weir.retractions r WHERE target = $1 AND NOT EXISTS (
          SELECT FROM weir.jobs WHERE (source, kind, subject) = ($1, 'message', r.message::text))
        ORDER BY raised_at LIMIT $2 FOR UPDATE SKIP LOCKED)
      RETURNING *))",
                              R"(
    SELECT alert AS id, raised_at::timestamptz(0), finding, count(*) OVER () FROM taken ORDER BY 2 LIMIT $3)",
                              target, packing.taken, packing.described);
  if (alerts.empty()) return {{"alerts", alerts}};
  const Report count = alerts.front().at("count");
  for (Report& alert : alerts) alert.erase("count");
  return {{"id", transaction.query("SELECT gen_random_uuid()").at(0).text(0)}, {"count", count}, {"alerts", alerts}};
}

void mark_delivered(Transaction& transaction, const std::string& message) {
  transaction.query("UPDATE weir.alerts SET delivered_at = now() WHERE message = $1::uuid AND delivered_at IS NULL",
                    message);
}

Report list_alert_targets(Transaction& transaction) {
  return select(transaction, R"(
    SELECT target, min_score, count(id) FILTER (WHERE urgent AND delivered_at IS NULL) AS undelivered,
           count(id) FILTER (WHERE NOT urgent AND delivered_at IS NULL) AS for_digest, count(delivered_at) AS delivered,
           max(delivered_at)::timestamptz(0) AS last_delivered_at
    FROM (SELECT name AS target, min(min_score) AS min_score FROM weir.alert_targets GROUP BY 1) t
    FULL JOIN weir.alerts USING (target)
    GROUP BY 1, 2 HAVING min_score IS NOT NULL OR count(delivered_at) < count(id) ORDER BY 1)");
}

}  // namespace weir::store
