#include "weir/store/schedule.hpp"

#include "first_column.hpp"
#include "locks.hpp"

namespace weir::store {
namespace {

/// Of rows that one statement handles, so that none holds the queue for long.
constexpr int most_at_once = 2000;

}  // namespace

std::string set_polls(Transaction& transaction, const std::string& installation, const std::vector<model::Job>& polls) {
  Columns<6> rows;
  for (const model::Job& job : polls) {
    rows.add(job.question.source, job.question.kind, job.question.subject, job.priority, job.paid,
             job.fresh_for.count());
  }
  take_lock(transaction, queue_lock);
  transaction.query(R"(
    WITH wanted AS (
      SELECT DISTINCT source, kind, subject, priority, paid, seconds * interval '1s' AS every
      FROM unnest($1::text[], $2::text[], $3::text[], $4::int[], $5::bool[], $6::int8[])
           AS w (source, kind, subject, priority, paid, seconds)),
    kept AS (
      INSERT INTO weir.polls AS p
      SELECT source, kind, subject, $7, priority, paid, every, coalesce(polled_at + every, now())
      FROM wanted LEFT JOIN weir.answers USING (source, kind, subject)
      ON CONFLICT (source, kind, subject, installation) DO UPDATE SET every = excluded.every, due_at = excluded.due_at
      WHERE p.every <> excluded.every),
    dropped AS (
      DELETE FROM weir.polls p WHERE installation = $7
        AND NOT EXISTS (SELECT FROM wanted w WHERE (w.source, w.kind, w.subject) = (p.source, p.kind, p.subject))
      RETURNING source, kind, subject)
    DELETE FROM weir.jobs WHERE id IN (
      SELECT id FROM weir.jobs j JOIN dropped USING (source, kind, subject)
      WHERE NOT EXISTS (
        SELECT FROM weir.polls p
        WHERE (p.source, p.kind, p.subject) = (j.source, j.kind, j.subject) AND installation <> $7)
      FOR UPDATE OF j SKIP LOCKED))",
                    rows, installation);
  return transaction.query("SELECT now()").at(0).text(0);
}

bool start_due_polls(Transaction& transaction, const std::string& installation, const Value& due_by) {
  if (transaction
          .query("SELECT 1 FROM weir.polls WHERE installation = $1 AND due_at <= coalesce($2, now()) LIMIT 1",
                 installation, due_by)
          .empty()) {
    return false;
  }
  take_lock(transaction, queue_lock);
  std::vector<model::Job> jobs;
  // Finishing the job sets the real time. This one only keeps a poll from being lost with its job, and raises
  // one that is still waiting, so that no stream of findings can starve it.
  for (const Row& row : transaction.query(R"(
         UPDATE weir.polls p SET due_at = now() + least(every, '10 min')
         WHERE ctid = ANY(ARRAY(SELECT ctid FROM weir.polls
           WHERE installation = $1 AND due_at <= coalesce($3, now()) ORDER BY due_at LIMIT $2))
         RETURNING source, kind, subject, coalesce((
           SELECT least(j.priority + 10, 80) FROM weir.jobs j
           WHERE (j.source, j.kind, j.subject) = (p.source, p.kind, p.subject)),
           priority), paid)",
                                          installation, most_at_once, due_by)) {
    jobs.push_back({.question = {.source = row.text(0), .kind = row.text(1), .subject = row.text(2)},
                    .priority = row.number<int>(3),
                    .paid = row.flag(4),
                    .watched = true});
  }
  enqueue(transaction, jobs);
  return true;
}

std::vector<std::string> ready_gates(Transaction& transaction) {
  // One probe of the index for each gate, however many jobs there are.
  return first_column(transaction.query(R"(
    WITH RECURSIVE readied AS (
      UPDATE weir.jobs SET due_at = NULL, holder = NULL
      WHERE id = ANY(ARRAY(SELECT id FROM weir.jobs WHERE due_at <= now() FOR UPDATE SKIP LOCKED)) RETURNING gate),
    gates AS (
      SELECT min(gate) AS gate FROM weir.jobs WHERE due_at IS NULL UNION ALL
      SELECT (SELECT min(j.gate) FROM weir.jobs j WHERE due_at IS NULL AND j.gate > g.gate) FROM gates g
      WHERE gate IS NOT NULL)
    SELECT gate FROM gates WHERE gate IS NOT NULL UNION SELECT gate FROM readied)"));
}

std::map<std::string, std::int64_t> expire_jobs(Transaction& transaction) {
  std::map<std::string, std::int64_t> expired;
  for (const Row& row : transaction.query(R"(
         WITH gone AS (
           DELETE FROM weir.jobs WHERE id = ANY(ARRAY(
             SELECT id FROM weir.jobs WHERE NOT watched AND queued_at < now() - interval '48h' AND holder IS NULL
             LIMIT $1 FOR UPDATE SKIP LOCKED))
           RETURNING gate),
         counts AS (SELECT rtrim(gate, ':') AS gate, count(*) FROM gone GROUP BY 1 ORDER BY 1),
         noted AS (
           INSERT INTO weir.expired_jobs AS e SELECT * FROM counts
           ON CONFLICT (gate) DO UPDATE SET total = e.total + excluded.total)
         SELECT * FROM counts)",
                                          10 * most_at_once)) {
    expired.emplace(row.text(0), row.number(1));
  }
  return expired;
}

std::vector<HeldJob> peek_jobs(Transaction& transaction, const std::string& gate,
                               const std::vector<std::string>& kinds) {
  std::vector<HeldJob> jobs;
  for (const Row& row : transaction.query(R"(
         SELECT id, source, kind, subject, priority FROM weir.jobs
         WHERE gate = $1
           AND ((cardinality($2::text[]) = 0 AND due_at IS NULL) OR (kind = ANY($2::text[]) AND holder IS NULL))
         ORDER BY priority DESC, id LIMIT $3)",
                                          gate, kinds, most_at_once)) {
    jobs.push_back({.id = row.number(0),
                    .job = {.question = {.source = row.text(1), .kind = row.text(2), .subject = row.text(3)},
                            .priority = row.number<int>(4)}});
  }
  return jobs;
}

void assign_routes(Transaction& transaction, const std::vector<Route>& routes) {
  Columns<3> rows;
  for (const Route& route : routes) rows.add(route.job, route.gate, route.base_url);
  transaction.query(R"(
    WITH routed AS (
      SELECT r.* FROM unnest($1::int8[], $2::text[], $3::text[]) AS r (id, gate, base_url) JOIN weir.jobs j USING (id)
      WHERE j.gate LIKE '%:' FOR UPDATE OF j SKIP LOCKED),
    dropped AS (DELETE FROM weir.jobs WHERE id IN (SELECT id FROM routed WHERE base_url = ''))
    UPDATE weir.jobs j SET gate = r.gate, cursor = base_url FROM routed r WHERE j.id = r.id AND base_url <> '')",
                    rows);
}

void unroute_jobs(Transaction& transaction, const std::string& source) {
  transaction.query(R"(
    UPDATE weir.jobs SET gate = source || ':', cursor = '' WHERE id IN (
      SELECT id FROM weir.jobs WHERE source = $1 AND gate LIKE '%:_%' AND holder IS NULL FOR UPDATE SKIP LOCKED))",
                    source);
}

}  // namespace weir::store
