#include "weir/store/clock.hpp"

#include "locks.hpp"

namespace weir::store {

std::chrono::seconds compensate_clock_step(Transaction& transaction) {
  // clock_timestamp() is read after any wait for the row lock.
  const Row row = transaction
                      .query(R"(
    UPDATE weir.clock SET observed_at = clock_timestamp()
    FROM (SELECT observed_at AS previous FROM weir.clock FOR UPDATE) c
    RETURNING previous, floor(extract(epoch FROM previous - observed_at))::int8)")
                      .at(0);
  const std::chrono::seconds step{row.number(1)};
  if (step.count() <= 0) return {};
  take_lock(transaction, queue_lock);
  // Only times that lie ahead of the corrected clock are shifted; making a job due early is harmless.
  transaction.query(R"(
    WITH jobs AS (
      UPDATE weir.jobs SET due_at = due_at - $2::int8 * interval '1s' WHERE id IN (
        SELECT id FROM weir.jobs WHERE due_at > $1::timestamptz - interval '5s' FOR UPDATE SKIP LOCKED)),
    polls AS (
      UPDATE weir.polls SET due_at = due_at - $2::int8 * interval '1s' WHERE due_at > $1::timestamptz - interval '5s'),
    troubles AS (UPDATE weir.troubles SET since = since - $2::int8 * interval '1s' WHERE seen_at > clock_timestamp())
    UPDATE weir.recent_messages SET packed_at = packed_at - $2::int8 * interval '1s' WHERE packed_at > clock_timestamp())",
                    row.text(0), step.count());
  return step;
}

}  // namespace weir::store
