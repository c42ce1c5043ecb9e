#include "weir/store/ct_entries.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "first_column.hpp"
#include "locks.hpp"
#include "weir/model/source_names.hpp"
#include "weir/model/text.hpp"
#include "weir/store/ct_ledger.hpp"

namespace weir::store {
namespace {

using model::Hash;
using model::LogEntry;
using runtime::Outcome;

/// Records by their key, as positions in the batch. Every writer takes its row locks in this order, so none deadlocks.
using FirstByKey = std::map<Hash, std::size_t>;

/// Every record starts as a duplicate, or as handed back if its lease is gone.
std::vector<Outcome> fence(Transaction& transaction, EntryRecords records) {
  std::set<model::Lease> leases;
  for (const auto& record : records) leases.insert(record.item.lease);
  const std::set<model::Lease> held = hold_leases(transaction, leases);
  std::vector<Outcome> outcomes;
  for (const auto& record : records) {
    outcomes.push_back(held.contains(record.item.lease) ? Outcome::duplicate : Outcome::handed_back);
  }
  return outcomes;
}

void mark(const Rows& new_keys, const FirstByKey& positions, Outcome outcome, std::vector<Outcome>& outcomes) {
  for (const Row& row : new_keys) outcomes[positions.at(model::to_hash(row.bytes(0)))] = outcome;
}

Rows insert_certificates(Transaction& transaction, EntryRecords records, const FirstByKey& positions) {
  Columns<7> rows;
  for (const auto& [hash, position] : positions) {
    const model::Certificate& certificate = records[position].item.certificate;
    rows.add(Bytes{model::view(hash)}, certificate.names, certificate.issuer, Bytes{certificate.serial},
             Bytes{model::view(certificate.key_sha256)}, certificate.not_before, certificate.not_after);
  }
  return transaction.query(R"(
    INSERT INTO weir.certificates (tbs_sha256, names, issuer, serial, key_sha256, not_before, not_after)
    SELECT tbs, names::text[], issuer, serial, key, to_timestamp(not_before), to_timestamp(not_after)
    FROM unnest($1::bytea[], $2::text[], $3::text[], $4::bytea[], $5::bytea[], $6::int8[], $7::int8[])
         AS c (tbs, names, issuer, serial, key, not_before, not_after)
    ON CONFLICT DO NOTHING RETURNING tbs_sha256)",
                           rows);
}

/// Inserts a dead letter for each record that has a `failure` or a `name_error`, and marks the new ones as `dead`.
void insert_dead_letters(Transaction& transaction, std::int32_t watchlist, EntryRecords records, bool is_replay,
                         std::vector<Outcome>& outcomes) {
  FirstByKey positions;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const LogEntry& entry = records[i].item;
    if (outcomes[i] == Outcome::handed_back || (!records[i].failure && entry.name_error.empty())) continue;
    const std::string location = std::to_string(entry.lease.log) + ' ' + std::to_string(entry.index) + ' ';
    positions.emplace(model::sha256({location, entry.leaf}), i);
  }
  if (positions.empty()) return;
  Columns<8> rows;
  for (const auto& [key, position] : positions) {
    const LogEntry& entry = records[position].item;
    const runtime::Failure failure = get_failure(records[position]);
    rows.add(Bytes{model::view(key)}, model::log_source(entry.log_name), failure.stage, Bytes{entry.leaf},
             model::printable(failure.error), failure.attempts, entry.lease.log, entry.index);
  }
  const Rows inserted = transaction.query(R"(
    WITH written AS (
      INSERT INTO weir.dead_letters (key, source, stage, payload, error, attempts, log, entry_index, watchlist)
      SELECT *, $9::int
      FROM unnest($1::bytea[], $2::text[], $3::text[], $4::bytea[], $5::text[], $6::int[], $7::int[], $8::int8[])
      ON CONFLICT (key) DO UPDATE SET doubted = dead_letters.doubted AND $10 RETURNING key, xmax = 0 AS inserted)
    SELECT key FROM written WHERE inserted)",
                                          rows, watchlist, is_replay);
  mark(inserted, positions, Outcome::dead, outcomes);
}

/// Doubted rows of table `t` whose range has verified since. If a narrower watchlist has been in use, a row may have
/// been passed over though it is sound, so it stays, and stays doubted.
const char* const refuted = R"(
  t.doubted AND t.log = ANY($1::int[])
  AND (SELECT t.entry_index >= first_index AND t.entry_index < matched_size FROM weir.ct_logs l WHERE l.id = t.log)
  AND NOT EXISTS (
    SELECT FROM weir.ct_unverified u WHERE u.log = t.log AND t.entry_index >= begin_index AND t.entry_index < end_index)
  AND NOT EXISTS (
    SELECT FROM weir.watchlists own, weir.watchlists other
    WHERE own.id = t.watchlist AND other.last_used >= own.first_used
      AND NOT (other.archive OR (NOT own.archive AND weir.finds_all_of(other, own)))))";

/// Excludes sightings that are not hits if their log's archive has been paused, since a reread then skips them.
const char* const not_skipped_by_pause = R"(
  AND (t.log NOT IN (SELECT log FROM weir.ct_gaps WHERE kind = 'not archived')
       OR EXISTS (SELECT FROM weir.finding_certificates f WHERE f.tbs_sha256 = t.tbs_sha256)
       OR EXISTS (SELECT FROM weir.findings WHERE (kind, key) = ('certificate', encode(t.tbs_sha256, 'hex')))))";

}  // namespace

runtime::Failure get_failure(const runtime::Record<LogEntry>& record) {
  return record.failure ? *record.failure : runtime::Failure{.stage = "decode", .error = record.item.name_error};
}

WrittenEntries write_entries(Transaction& transaction, std::int32_t watchlist, EntryRecords records,
                             const HitSettings& settings, bool doubted) {
  std::vector<Outcome> outcomes = fence(transaction, records);
  FirstByKey positions;
  Columns<5> sightings;
  std::vector<const LogEntry*> hits;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (outcomes[i] == Outcome::handed_back) continue;
    const LogEntry& entry = records[i].item;
    if (positions.emplace(entry.certificate.tbs_sha256, i).second && entry.is_hit()) hits.push_back(&entry);
    sightings.add(entry.lease.log, entry.index, entry.precertificate, Bytes{model::view(entry.certificate.tbs_sha256)},
                  entry.sha256 ? std::optional{Bytes{model::view(*entry.sha256)}} : std::nullopt);
  }
  transaction.query("SELECT pg_advisory_xact_lock_shared($1)", certificates_lock);
  mark(insert_certificates(transaction, records, positions), positions, Outcome::stored, outcomes);
  transaction.query(R"(
    INSERT INTO weir.ct_sightings (log, entry_index, precertificate, tbs_sha256, sha256, watchlist, doubted)
    SELECT *, $6::int, $7::bool FROM unnest($1::int[], $2::int8[], $3::bool[], $4::bytea[], $5::bytea[])
    ON CONFLICT (log, entry_index, tbs_sha256) DO UPDATE SET doubted = false WHERE ct_sightings.doubted AND NOT $7)",
                    sightings, watchlist, doubted);
  insert_dead_letters(transaction, watchlist, records, doubted, outcomes);
  std::vector<EntryFinding> findings = write_hits(transaction, hits, settings);
  for (const EntryFinding& found : findings) {
    Outcome& outcome = outcomes[positions.at(found.entry->certificate.tbs_sha256)];
    if (outcome == Outcome::duplicate) outcome = Outcome::stored;
  }
  return {.outcomes = std::move(outcomes), .findings = std::move(findings)};
}

std::vector<Outcome> write_dead_letters(Transaction& transaction, std::int32_t watchlist, EntryRecords records) {
  std::vector<Outcome> outcomes = fence(transaction, records);
  insert_dead_letters(transaction, watchlist, records, false, outcomes);
  return outcomes;
}

void doubt_entries(Transaction& transaction, const std::vector<const model::LogUpdate*>& updates) {
  Columns<3> ranges;
  for (const model::LogUpdate* update : updates) {
    for (const model::Range& range : update->doubted) {
      ranges.add(update->lease.log, range.begin,
                 std::min<std::uint64_t>(range.end, std::numeric_limits<std::int64_t>::max()));
    }
  }
  if (ranges.empty()) return;
  // The planner cannot see that the ranges are nearly empty, and would read a whole archive to join them.
  transaction.query("SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off");
  // Dead letters first: if this waits for one that is being replayed, the next statement sees what became of it.
  for (const std::string table : {"weir.dead_letters", "weir.ct_sightings"}) {
    transaction.query("UPDATE " + table + R"( t SET doubted = true
      FROM unnest($1::int[], $2::int8[], $3::int8[]) AS r (log, first, beyond)
      WHERE t.log = r.log AND entry_index >= first AND entry_index < beyond AND NOT doubted)",
                      ranges);
  }
}

std::vector<std::string> retract_entries(Transaction& transaction, const std::set<model::Lease>& leases) {
  if (leases.empty()) return {};
  std::vector<std::int32_t> logs(leases.size());
  std::ranges::transform(leases, logs.begin(), &model::Lease::log);
  const std::vector<std::string> hashes = first_column(transaction.query(
      std::string{"WITH letters AS (DELETE FROM weir.dead_letters t WHERE"} + refuted +
          ") DELETE FROM weir.ct_sightings t WHERE" + refuted + not_skipped_by_pause + " RETURNING tbs_sha256",
      logs));
  if (hashes.empty()) return {};
  take_lock(transaction, certificates_lock);
  const std::vector<std::string> gone = first_column(transaction.query(R"(
    DELETE FROM weir.certificates c WHERE tbs_sha256 = ANY($1::bytea[])
      AND NOT EXISTS (SELECT FROM weir.ct_sightings s WHERE s.tbs_sha256 = c.tbs_sha256)
    RETURNING encode(tbs_sha256, 'hex'))",
                                                                       hashes));
  return retract_hits(transaction, gone);
}

}  // namespace weir::store
