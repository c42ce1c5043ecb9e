#include "weir/store/jobs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "locks.hpp"
#include "weir/model/text.hpp"

namespace weir::store {
namespace {

using std::chrono::milliseconds;

}  // namespace

void enqueue(Transaction& transaction, const std::vector<model::Job>& jobs) {
  if (jobs.empty()) return;
  Columns<9> rows;
  for (const model::Job& job : jobs) {
    const auto& [source, kind, subject] = job.question;
    rows.add(source, kind, subject, job.needs_route ? source + ':' : source, job.priority, job.paid, job.watched,
             job.fresh_for.count(), job.cursor);
  }
  take_lock(transaction, queue_lock);
  // A row that is locked is being answered just now.
  transaction.query(R"(
    WITH wanted AS (
      SELECT source, kind, subject, gate, max(priority) AS priority, bool_or(paid) AS paid, bool_or(watched) AS watched,
             min(cursor) AS cursor, min(ordinality) AS place
      FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::int[], $6::bool[], $7::bool[], $8::int8[],
                  $9::text[])
           WITH ORDINALITY AS w (source, kind, subject, gate, priority, paid, watched, fresh_for, cursor)
      WHERE NOT EXISTS (
        SELECT FROM weir.answers a WHERE (a.source, a.kind, a.subject) = (w.source, w.kind, w.subject)
          AND CASE WHEN watched THEN polled_at WHEN followed THEN fetched_at END
            > clock_timestamp() - fresh_for * interval '1s')
      GROUP BY 1, 2, 3, 4),
    outdone AS (
      SELECT id, w.priority, w.watched FROM weir.jobs j JOIN wanted w USING (source, kind, subject)
      WHERE w.priority > j.priority OR w.watched > j.watched FOR UPDATE OF j SKIP LOCKED),
    merged AS (
      UPDATE weir.jobs j
      SET priority = greatest(j.priority, o.priority), watched = j.watched OR o.watched, queued_at = now()
      FROM outdone o WHERE j.id = o.id)
    INSERT INTO weir.jobs (source, kind, subject, gate, priority, paid, watched, cursor)
    SELECT source, kind, subject, gate, priority, paid, watched, cursor FROM wanted w
    WHERE NOT EXISTS (SELECT FROM weir.jobs j WHERE (j.source, j.kind, j.subject) = (w.source, w.kind, w.subject))
    ORDER BY place)",
                    rows);
}

std::optional<HeldJob> claim_job(Transaction& transaction, const JobWish& wish) {
  constexpr int candidates_for_a_probe = 100;
  const Rows rows = transaction.query(fmt::format(R"(
    UPDATE weir.jobs SET holder = $2, claims = claims + 1, due_at = now() + $3::int8 * interval '1ms'
    WHERE id = (SELECT id FROM (SELECT * FROM weir.jobs WHERE gate = $1 AND due_at IS NULL {}
                                ORDER BY priority DESC, id LIMIT $4 FOR UPDATE SKIP LOCKED) best
                ORDER BY failures, priority DESC, id LIMIT 1)
    RETURNING id, claims, source, kind, subject, priority, paid, watched, cursor, failures, strikes, answers_seen)",
                                                  wish.can_pay ? "" : "AND NOT paid"),
                                      wish.gate, wish.holder, wish.lease / milliseconds{1},
                                      wish.least_failed ? candidates_for_a_probe : 1);
  if (rows.empty()) return std::nullopt;
  const Row& row = rows.front();
  return HeldJob{.id = row.number(0),
                 .claim = row.number<std::int32_t>(1),
                 .job = {.question = {.source = row.text(2), .kind = row.text(3), .subject = row.text(4)},
                         .priority = row.number<int>(5),
                         .paid = row.flag(6),
                         .watched = row.flag(7),
                         .needs_route = wish.gate != row.text(2),
                         .cursor = row.text(8)},
                 .failures = row.number<unsigned>(9),
                 .strikes = row.number<unsigned>(10),
                 .answers_seen = row.number(11)};
}

void return_job(Transaction& transaction, const HeldJob& held, runtime::Duration pause, const std::string& error) {
  transaction.query(R"(
    UPDATE weir.jobs SET holder = NULL, due_at = now() + nullif($3::int8, 0) * interval '1ms', failures = $4,
      strikes = $5, answers_seen = $6, error = coalesce(nullif($7, ''), error)
    WHERE id = $1 AND claims = $2)",
                    held.id, held.claim, pause / milliseconds{1}, held.failures, held.strikes, held.answers_seen,
                    model::printable(error));
}

void release_jobs(Transaction& transaction, const std::string& holder) {
  transaction.query("UPDATE weir.jobs SET holder = NULL, due_at = NULL WHERE due_at IS NOT NULL AND holder = $1",
                    holder);
}

std::map<JobClaim, bool> fence_jobs(Transaction& transaction, std::span<const HeldJob* const> jobs) {
  Columns<2> rows;
  for (const HeldJob* held : jobs) rows.add(held->id, held->claim);
  std::map<JobClaim, bool> watched;
  for (const Row& row : transaction.query(R"(
         SELECT id, claims, watched FROM weir.jobs WHERE (id, claims) IN (SELECT * FROM unnest($1::int8[], $2::int[]))
         ORDER BY id FOR UPDATE)",
                                          rows)) {
    watched.emplace(JobClaim{row.number(0), row.number<std::int32_t>(1)}, row.flag(2));
  }
  return watched;
}

void continue_job(Transaction& transaction, const HeldJob& held, const std::string& cursor) {
  transaction.query(R"(
    UPDATE weir.jobs
    SET holder = NULL, due_at = NULL, claims = claims + 1, cursor = $2, failures = 0, strikes = 0, error = NULL
    WHERE id = $1)",
                    held.id, cursor);
}

void finish_job(Transaction& transaction, const HeldJob& held, bool succeeded) {
  take_lock(transaction, queue_lock);
  transaction.query(R"(
    WITH done AS (DELETE FROM weir.jobs WHERE id = $1 RETURNING source, kind, subject, watched)
    UPDATE weir.polls p SET due_at = now() + CASE WHEN $2 THEN every ELSE least(every, '1 day') END
    FROM done WHERE (p.source, p.kind, p.subject) = (done.source, done.kind, done.subject) AND watched)",
                    held.id, succeeded);
}

}  // namespace weir::store
