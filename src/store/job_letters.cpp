#include "weir/store/job_letters.hpp"

#include <set>

#include "locks.hpp"
#include "weir/model/bytes.hpp"
#include "weir/model/json.hpp"
#include "weir/model/text.hpp"
#include "weir/store/jobs.hpp"

namespace weir::store {

bool write_job_letter(Transaction& transaction, const JobLetter& letter) {
  const model::Job& job = letter.job;
  const auto& [source, kind, subject] = job.question;
  const model::Json described{
      {"kind", kind},     {"subject", subject},     {"cursor", job.cursor},           {"priority", job.priority},
      {"paid", job.paid}, {"watched", job.watched}, {"needs_route", job.needs_route}, {"status", letter.status}};
  const model::Hash key = model::sha256({source, "\n", kind, "\n", subject, "\n", letter.stage, "\n", letter.body});
  return transaction
      .query(R"(
    INSERT INTO weir.dead_letters AS d (key, source, stage, payload, error, attempts, job)
    VALUES ($1, $2, $3, $4, $5, $6, $7)
    ON CONFLICT (key) DO UPDATE SET attempts = d.attempts + $6, error = $5, failed_at = now() RETURNING xmax = 0)",
             Bytes{model::view(key)}, source, letter.stage, Bytes{letter.body}, model::printable(letter.error),
             letter.attempts, model::serialize_json(described))
      .at(0)
      .flag(0);
}

void enqueue_unless_failed(Transaction& transaction, std::vector<model::Job> jobs) {
  if (jobs.empty()) return;
  // Or a burial could commit between these two queries, and neither would see the job.
  take_lock(transaction, queue_lock);
  std::set<model::Question> failed;
  for (const Row& row : transaction.query(R"(
         SELECT source, job->>'kind', job->>'subject' FROM weir.dead_letters
         WHERE source = $1 AND failed_at > now() - interval '1h')",
                                          jobs.front().question.source)) {
    failed.insert({.source = row.text(0), .kind = row.text(1), .subject = row.text(2)});
  }
  std::erase_if(jobs, [&](const model::Job& job) { return failed.contains(job.question); });
  enqueue(transaction, jobs);
}

std::optional<JobLetter> take_job_letter(Transaction& transaction, std::int64_t id) {
  const Rows rows = transaction.query(
      "DELETE FROM weir.dead_letters WHERE id = $1 AND job IS NOT NULL RETURNING source, job, payload, stage", id);
  if (rows.empty()) return std::nullopt;
  const model::Json job = model::deserialize_json(rows[0].text(1));
  return JobLetter{
      .job = {.question = {.source = rows[0].text(0), .kind = job.at("kind"), .subject = job.at("subject")},
              .priority = job.at("priority"),
              .paid = job.at("paid"),
              .watched = job.at("watched"),
              .needs_route = job.at("needs_route"),
              .cursor = job.at("cursor")},
      .status = job.at("status"),
      .body = rows[0].bytes(2),
      .stage = rows[0].text(3)};
}

}  // namespace weir::store
