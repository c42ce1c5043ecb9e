#include "weir/store/ct_ledger.hpp"

#include <ctime>
#include <map>

#include <fmt/format.h>

#include "first_column.hpp"
#include "locks.hpp"
#include "weir/model/text.hpp"
#include "weir/store/ct_entries.hpp"

namespace weir::store {
namespace {

using model::LogUpdate;

const char* const lease_time = "20 seconds";

std::string pack(const std::vector<model::Hash>& hashes) {
  std::string bytes;
  for (const model::Hash& hash : hashes) bytes += model::view(hash);
  return bytes;
}

std::string pack(const std::vector<model::TreeHead>& heads) {
  std::string bytes;
  for (const model::TreeHead& head : heads) {
    model::append_big_endian(head.size, 8, bytes);
    model::append_big_endian(head.timestamp, 8, bytes);
    bytes += model::view(head.root);
  }
  return bytes;
}

/// From a size column and the subtrees column after it.
model::Frontier read_frontier(const Row& row, std::size_t column) {
  model::Frontier tree{.size = row.number<std::uint64_t>(column)};
  const std::string bytes = row.bytes(column + 1);
  for (model::ByteReader reader{bytes}; !reader.empty();) {
    tree.subtrees.push_back(model::to_hash(reader.take(sizeof(model::Hash))));
  }
  return tree;
}

std::vector<model::TreeHead> read_heads(const Row& row, std::size_t column) {
  std::vector<model::TreeHead> heads;
  const std::string bytes = row.bytes(column);
  for (model::ByteReader reader{bytes}; !reader.empty();) {
    heads.push_back({reader.number(8), reader.number(8), model::to_hash(reader.take(sizeof(model::Hash)))});
  }
  return heads;
}

std::string pack(const std::optional<model::TreeHead>& head) { return head ? pack(std::vector{*head}) : ""; }

std::vector<model::Assignment> read_assignments(Transaction& transaction, const std::vector<std::int32_t>& logs) {
  std::map<std::int32_t, std::vector<model::UnverifiedRange>> unverified;
  for (const Row& row : transaction.query(R"(
         SELECT log, begin_index, begin_subtrees, head FROM weir.ct_unverified WHERE log = ANY($1::int[])
         ORDER BY begin_index)",
                                          logs)) {
    unverified[row.number<std::int32_t>(0)].push_back(
        {.start = read_frontier(row, 1), .head = read_heads(row, 3).at(0)});
  }
  std::vector<model::Assignment> assignments;
  for (const Row& row : transaction.query(R"(
         SELECT log, epoch, log_id, from_beginning, started, first_index, next_index, read_subtrees, matched_size,
                matched_subtrees, adrift, heads, failed_readings, first_head, history_size, history_subtrees,
                listed_at > (SELECT min(listed_at) FROM weir.ct_logs)
         FROM weir.ct_logs JOIN weir.ct_leases ON log = id WHERE log = ANY($1::int[]))",
                                          logs)) {
    const model::Lease lease{.log = row.number<std::int32_t>(0), .epoch = row.number(1)};
    assignments.push_back({.log_id = row.text(2),
                           .lease = lease,
                           .from_beginning = row.flag(3),
                           .unverified = unverified[lease.log],
                           .is_late_addition = row.flag(16)});
    if (!row.is_null(14)) assignments.back().history = read_frontier(row, 14);
    if (!row.flag(4)) continue;
    const std::vector<model::TreeHead> first_head = read_heads(row, 13);
    assignments.back().position = {.first_index = row.number<std::uint64_t>(5),
                                   .read = read_frontier(row, 6),
                                   .verified = read_frontier(row, 8),
                                   .adrift = row.flag(10),
                                   .heads = read_heads(row, 11),
                                   .failed_readings = row.number<unsigned>(12),
                                   .first_head = first_head.empty() ? std::nullopt : std::optional{first_head.front()}};
  }
  return assignments;
}

void write_health(Transaction& transaction, const std::vector<const LogUpdate*>& updates) {
  // The server dates each head from its age, or a slow clock on this machine would look like silence.
  const std::int64_t date = std::time(nullptr);
  Columns<4> rows;
  for (const LogUpdate* update : updates) {
    rows.add(update->lease.log, update->lease.epoch, model::printable(update->error), update->last_head_at);
  }
  // The wait for a first head is a gap if the log failed or was slow meanwhile, or if its first reader is gone.
  transaction.query(R"(
    UPDATE weir.ct_logs l SET error = CASE WHEN NOT ended THEN nullif(u.error, '') END, updated_at = now(),
      failing_since = CASE WHEN u.error <> '' THEN coalesce(failing_since, now())
                           WHEN u.head_at IS NULL THEN failing_since END,
      last_head_at = greatest(CASE WHEN last_head_at > now() THEN now() ELSE last_head_at END,
                              date_trunc('second', now()) - abs($5 - u.head_at) * interval '1s'),
      unreached_until = CASE
        WHEN NOT started AND NOT from_beginning
             AND (u.error <> '' OR unreached_until IS NOT NULL OR u.epoch > 1 OR listed_at < now() - interval '15s')
        THEN now() ELSE unreached_until END
    FROM unnest($1::int[], $2::int8[], $3::text[], $4::int8[]) AS u (log, epoch, error, head_at)
    WHERE l.id = u.log)",
                    rows, date);
}

/// Returns a recovery for each log whose history has verified, in case an earlier reading did not.
std::vector<FindingReport> write_positions(Transaction& transaction, const std::vector<const LogUpdate*>& updates) {
  Columns<14> rows;
  for (const LogUpdate* update : updates) {
    if (!update->position) continue;
    const model::LogPosition& at = *update->position;
    rows.add(update->lease.log, at.first_index, at.read.size, Bytes{pack(at.read.subtrees)}, at.verified.size,
             Bytes{pack(at.verified.subtrees)}, at.adrift, Bytes{pack(at.heads)}, update->verified_size,
             update->tree_size, at.failed_readings, Bytes{pack(at.first_head)},
             update->history ? std::optional{update->history->size} : std::nullopt,
             Bytes{update->history ? pack(update->history->subtrees) : ""});
  }
  const Rows updated = transaction.query(R"(
    UPDATE weir.ct_logs l
    SET started = true, first_index = u.first, next_index = u.next, read_subtrees = u.read,
        matched_size = u.matched_size, matched_subtrees = u.matched, adrift = u.adrift, heads = u.heads,
        verified_size = u.verified, tree_size = u.size, failed_readings = u.failed, first_head = u.first_head,
        history_size = u.history_size, history_subtrees = u.history,
        initial_size = CASE WHEN started THEN initial_size ELSE u.size END
    FROM unnest($1::int[], $2::int8[], $3::int8[], $4::bytea[], $5::int8[], $6::bytea[], $7::bool[], $8::bytea[],
                $9::int8[], $10::int8[], $11::int[], $12::bytea[], $13::int8[], $14::bytea[])
         AS u (log, first, next, read, matched_size, matched, adrift, heads, verified, size, failed, first_head,
               history_size, history)
    WHERE l.id = u.log
    RETURNING log_id, u.history_size IS NULL AND (SELECT history_size IS NOT NULL FROM weir.ct_logs WHERE id = u.log))",
                                         rows);
  std::vector<FindingReport> reports;
  for (const Row& row : updated) {
    if (row.flag(1))
      reports.push_back(make_recovery_report("log_misbehaviour", row.text(0) + ' ' + model::make_mismatch_key(0)));
  }
  return reports;
}

void sample_heads(Transaction& transaction, const std::vector<const LogUpdate*>& updates) {
  std::vector<std::int32_t> logs;
  for (const LogUpdate* update : updates) {
    if (update->position && update->last_head_at) logs.push_back(update->lease.log);
  }
  if (logs.empty()) return;
  transaction.query(R"(
    INSERT INTO weir.ct_heads SELECT id, last_head_at, tree_size FROM weir.ct_logs WHERE id = ANY($1::int[])
      AND NOT EXISTS (SELECT FROM weir.ct_heads WHERE log = id AND seen_at >= date_trunc('hour', last_head_at)))",
                    logs);
}

/// Returns a recovery for each range that has verified.
std::vector<FindingReport> write_unverified(Transaction& transaction, const std::vector<const LogUpdate*>& updates) {
  std::vector<std::int32_t> logs;
  Columns<5> rows;
  for (const LogUpdate* update : updates) {
    logs.push_back(update->lease.log);
    for (const auto& [start, head] : update->unverified) {
      rows.add(update->lease.log, start.size, head.size, Bytes{pack(start.subtrees)}, Bytes{pack(std::vector{head})});
    }
  }
  const Rows repaired = transaction.query(R"(
    WITH u AS (SELECT * FROM unnest($2::int[], $3::int8[], $4::int8[], $5::bytea[], $6::bytea[]) AS u (log, first)),
    repaired AS (
      DELETE FROM weir.ct_unverified WHERE log = ANY($1::int[])
        AND (log, begin_index) NOT IN (SELECT log, first FROM u) RETURNING log, begin_index, end_index),
    added AS (
      INSERT INTO weir.ct_unverified (log, begin_index, end_index, begin_subtrees, head) SELECT * FROM u
      ON CONFLICT (log, begin_index) DO UPDATE SET begin_subtrees = excluded.begin_subtrees
      WHERE ct_unverified.begin_subtrees <> excluded.begin_subtrees)
    SELECT log_id, begin_index, end_index - 1 FROM repaired JOIN weir.ct_logs ON id = log)",
                                          logs, rows);
  std::vector<FindingReport> reports;
  for (const Row& row : repaired) {
    reports.push_back(make_recovery_report(
        "log_misbehaviour", row.text(0) + ' ' + model::make_mismatch_key(row.number<std::uint64_t>(1)),
        fmt::format("entries {} to {} verified when they were read again", row.text(1), row.text(2))));
  }
  return reports;
}

FindingReport make_misbehaviour_report(Transaction& transaction, std::int32_t log, const model::Misbehaviour& event) {
  const Row row = transaction.query("SELECT log_id, name FROM weir.ct_logs WHERE id = $1", log).at(0);
  return {.finding = {.kind = "log_misbehaviour",
                      .key = row.text(0) + ' ' + event.key,
                      .subject = row.text(1),
                      .score = model::health_score,
                      .reasons = {event.reason}}};
}

}  // namespace

Admission join(Transaction& transaction, const Applicant& applicant) {
  const model::Hash digest =
      model::sha256({fmt::format("{} {}", applicant.archive, fmt::join(applicant.domains, " ")), applicant.searches});
  take_lock(transaction, membership_lock);
  transaction.query("DELETE FROM weir.daemons WHERE installation = $1 OR expires_at <= now()", applicant.installation);
  const Rows others =
      transaction.query("SELECT host FROM weir.daemons JOIN weir.watchlists w ON w.id = watchlist WHERE digest <> $1",
                        Bytes{model::view(digest)});
  if (!others.empty()) return {.conflicting_host = others[0].text(0)};

  const Rows latest = transaction.query("SELECT digest FROM weir.watchlists ORDER BY last_used DESC LIMIT 1");
  transaction.query(R"(
    INSERT INTO weir.watchlists (digest, domains, archive, searches) VALUES ($1, $2, $3, $4)
    ON CONFLICT (digest) DO UPDATE SET last_used = now())",
                    Bytes{model::view(digest)}, applicant.domains, applicant.archive, applicant.searches);
  if (!latest.empty() && latest.front().bytes(0) != model::view(digest)) {
    transaction.query(R"(
      UPDATE weir.watchlists w SET is_narrower = NOT weir.finds_all_of(w, joining) FROM weir.watchlists joining
      WHERE joining.digest = $1)",
                      Bytes{model::view(digest)});
  }
  const Row joined =
      transaction.query(R"(
    INSERT INTO weir.daemons (installation, host, watchlist, expires_at)
    SELECT $1, $2, id, clock_timestamp() + $3::interval FROM weir.watchlists WHERE digest = $4
    RETURNING id, watchlist)",
                        applicant.installation, applicant.host, lease_time, Bytes{model::view(digest)})[0];
  return {.membership = Membership{.daemon = joined.number(0), .watchlist = joined.number<std::int32_t>(1)}};
}

bool renew(Transaction& transaction, Membership member) {
  // If the server's clock is set back, a daemon that has died must not keep its logs for that much longer.
  transaction.query(R"(
    UPDATE weir.daemons SET expires_at = clock_timestamp() + $1::interval WHERE id IN (
      SELECT id FROM weir.daemons WHERE expires_at > clock_timestamp() + 2 * $1::interval FOR UPDATE SKIP LOCKED))",
                    lease_time);
  return !transaction
              .query(R"(
    UPDATE weir.daemons SET seen_at = now(), expires_at = clock_timestamp() + $2::interval
    WHERE id = $1 AND expires_at > clock_timestamp() RETURNING 1)",
                     member.daemon, lease_time)
              .empty();
}

void leave(Transaction& transaction, Membership member) {
  transaction.query("DELETE FROM weir.daemons WHERE id = $1", member.daemon);
}

void register_logs(Transaction& transaction, std::span<const model::LogInfo> logs, bool from_beginning) {
  Columns<3> rows;
  for (const model::LogInfo& log : logs) rows.add(log.id, log.name, log.expires_at);
  take_lock(transaction, membership_lock);
  transaction.query(R"(
    WITH list AS (
      SELECT log_id, name, to_timestamp(expiry) AS expires_at
      FROM unnest($1::text[], $2::text[], $3::int8[]) AS list (log_id, name, expiry)),
    changed AS (
      UPDATE weir.ct_logs l
      SET listed = list.name IS NOT NULL, name = coalesce(list.name, l.name), ended = false,
          expires_at = CASE WHEN list.name IS NULL THEN l.expires_at ELSE list.expires_at END,
          unlisted_at = CASE WHEN list.name IS NULL THEN now() END,
          draining = list.name IS NULL AND l.listed AND (l.started OR l.from_beginning)
                     AND coalesce(l.expires_at > now(), true)
      FROM weir.ct_logs known LEFT JOIN list USING (log_id)
      WHERE l.id = known.id AND ((l.listed OR l.ended) <> (list.name IS NOT NULL) OR l.name <> list.name
                                 OR (list.name IS NOT NULL AND l.expires_at IS DISTINCT FROM list.expires_at))),
    added AS (
      INSERT INTO weir.ct_logs (log_id, name, expires_at, from_beginning)
      SELECT *, $4 OR EXISTS (SELECT FROM weir.ct_logs) FROM list
      WHERE log_id NOT IN (SELECT log_id FROM weir.ct_logs) RETURNING id)
    INSERT INTO weir.ct_leases (log) SELECT id FROM added)",
                    rows, from_beginning);
}

void set_list_errors(Transaction& transaction, const std::vector<std::string>& errors) {
  transaction.query(
      "WITH old AS (DELETE FROM weir.ct_list_errors) INSERT INTO weir.ct_list_errors SELECT unnest($1::text[])",
      errors);
}

void note_full_reading(Transaction& transaction, Membership member) {
  transaction.query(R"(
    UPDATE weir.watchlists SET read_all = true WHERE id = $1 AND NOT read_all AND EXISTS (SELECT FROM weir.ct_logs)
      AND NOT EXISTS (SELECT FROM weir.ct_matching WHERE watchlist <> $1)
      AND NOT EXISTS (
        SELECT FROM weir.ct_logs WHERE listed AND (NOT started OR first_index > 0 OR next_index < tree_size)))",
                    member.watchlist);
}

std::vector<model::Assignment> exchange_leases(Transaction& transaction, Membership member,
                                               const std::vector<std::int32_t>& kept,
                                               const std::vector<std::string>& wanted) {
  transaction.query("UPDATE weir.ct_leases SET daemon = NULL WHERE daemon = $1 AND log <> ALL($2::int[])",
                    member.daemon, kept);
  if (wanted.empty()) return {};
  // Free leases are picked by the epoch that was seen, so of two daemons that race for one, the second finds none.
  const Rows taken = transaction.query(R"(
    WITH free AS (
      SELECT log, epoch, next_index FROM weir.ct_leases JOIN weir.ct_logs ON id = log
      WHERE log_id = ANY($3::text[])
        AND NOT EXISTS (SELECT FROM weir.daemons d WHERE d.id = daemon AND expires_at > clock_timestamp())),
    taken AS (
      UPDATE weir.ct_leases l SET daemon = $1, epoch = l.epoch + 1 FROM free
      WHERE (l.log, l.epoch) = (free.log, free.epoch) RETURNING l.log, next_index),
    noted AS (
      INSERT INTO weir.ct_matching (log, from_index, watchlist) SELECT log, next_index, $2 FROM taken
      WHERE $2 IS DISTINCT FROM (
        SELECT watchlist FROM weir.ct_matching m WHERE m.log = taken.log ORDER BY since DESC LIMIT 1)
      ON CONFLICT (log, from_index) DO UPDATE SET watchlist = excluded.watchlist, since = now())
    SELECT log FROM taken)",
                                       member.daemon, member.watchlist, wanted);
  const auto logs = first_numbers<std::int32_t>(taken);
  return logs.empty() ? std::vector<model::Assignment>{} : read_assignments(transaction, logs);
}

std::set<model::Lease> hold_leases(Transaction& transaction, const std::set<model::Lease>& leases) {
  Columns<2> rows;
  for (const model::Lease& lease : leases) rows.add(lease.log, lease.epoch);
  std::set<model::Lease> held;
  for (const Row& row : transaction.query(R"(
         SELECT log, epoch FROM weir.ct_leases WHERE (log, epoch) IN (SELECT * FROM unnest($1::int[], $2::int8[]))
         ORDER BY log FOR SHARE)",
                                          rows)) {
    held.insert({.log = row.number<std::int32_t>(0), .epoch = row.number(1)});
  }
  return held;
}

AppliedUpdates apply_updates(Transaction& transaction, std::span<const LogUpdate> updates) {
  if (updates.empty()) return {};
  std::set<model::Lease> claimed;
  for (const LogUpdate& update : updates) claimed.insert(update.lease);
  std::set<model::Lease> held = hold_leases(transaction, claimed);

  std::vector<const LogUpdate*> valid;
  for (const LogUpdate& update : updates) {
    if (held.contains(update.lease)) valid.push_back(&update);
  }
  write_health(transaction, valid);
  std::vector<FindingReport> reports = write_positions(transaction, valid);
  sample_heads(transaction, valid);
  reports.append_range(write_unverified(transaction, valid));
  doubt_entries(transaction, valid);
  for (const LogUpdate* update : valid) {
    for (const model::Misbehaviour& event : update->misbehaviour)
      reports.push_back(make_misbehaviour_report(transaction, update->lease.log, event));
  }
  return {.held_leases = std::move(held), .reports = std::move(reports)};
}

}  // namespace weir::store
