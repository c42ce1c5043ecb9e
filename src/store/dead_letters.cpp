#include "weir/store/dead_letters.hpp"

#include <fmt/format.h>

#include "first_column.hpp"
#include "select.hpp"
#include "weir/model/text.hpp"
#include "weir/store/ct_entries.hpp"

namespace weir::store {
namespace {

const char* const cause_of_error = R"(regexp_replace(error, '\m\d+\M', 'N', 'g'))";

const char* const filtered_letters = R"(weir.dead_letters
  WHERE ($1::int8[] = '{{}}' OR id = ANY($1::int8[]))
    AND ($2::text IS NULL OR $2 IN (source, split_part(source, ':', 1))) AND ($3::text IS NULL OR stage = $3)
    AND ($4::int8 IS NULL OR failed_at < now() - $4::int8 * interval '1ms')
    AND ($5::text IS NULL OR {} = $5) AND id > $6::int8 AND id < $7::int8)";

/// Calls `run(sql, parameters...)`. In `sql`, {0} stands for the selected letters, and {1} for a letter's cause.
template <class Run>
auto over(const LetterFilter& filter, std::string_view sql, const Run& run) {
  std::optional<std::int64_t> age;
  if (filter.older_than) age = *filter.older_than / std::chrono::milliseconds{1};
  return run(
      fmt::format(fmt::runtime(sql), fmt::format(fmt::runtime(filtered_letters), cause_of_error), cause_of_error),
      filter.ids, filter.source, filter.stage, age, filter.cause, filter.above_id, filter.below_id);
}

template <class... More>
Rows query(Transaction& transaction, const LetterFilter& filter, std::string_view sql, const More&... more) {
  return over(filter, sql, [&](const auto&... arguments) { return transaction.query(arguments..., more...); });
}

}  // namespace

Report list_dead_letters(Transaction& transaction, const LetterFilter& filter, std::optional<std::size_t> limit,
                         bool whole) {
  const std::string sql =
      std::string{
          R"(
    SELECT id, source, entry_index, (job->>'kind') || ' ' || (job->>'subject') AS question, stage, error, attempts,
           failed_at::timestamptz(0), length(payload) AS payload_bytes)"} +
      (whole ? ", translate(encode(payload, 'base64'), E'\\n', '') AS payload" : "") +
      " FROM {0} ORDER BY id DESC LIMIT $8";
  return over(filter, sql, [&](const auto&... arguments) { return select(transaction, arguments..., limit); });
}

Report group_dead_letters(Transaction& transaction, const LetterFilter& filter) {
  return over(filter, R"(
    SELECT source, stage, {1} AS cause, count(*),
           min(failed_at)::timestamptz(0) AS oldest, max(failed_at)::timestamptz(0) AS newest,
           extract(epoch FROM now() - min(failed_at))::int8 AS age_seconds, max(id) AS example
    FROM {0} GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3)",
              [&](const auto&... arguments) { return select(transaction, arguments...); });
}

std::vector<std::int64_t> select_dead_letters(Transaction& transaction, const LetterFilter& filter,
                                              std::optional<std::size_t> limit) {
  return first_numbers(query(transaction, filter, "SELECT id FROM {0} ORDER BY id LIMIT $8", limit));
}

std::int64_t purge_dead_letters(Transaction& transaction, const LetterFilter& filter) {
  return query(transaction, filter, "WITH gone AS (DELETE FROM {0} RETURNING 1) SELECT count(*) FROM gone")[0].number(
      0);
}

std::optional<ClaimedLetter> claim_dead_letter(Transaction& transaction, std::int64_t id) {
  // The lease before the letter, as the daemon takes them. Holding it lets the entry be written like any other.
  const Rows lease = transaction.query(
      "SELECT log, epoch FROM weir.ct_leases WHERE log = (SELECT log FROM weir.dead_letters WHERE id = $1) FOR SHARE",
      id);
  const Rows letter = transaction.query(
      R"(
    SELECT entry_index, payload, watchlist, doubted, substr(source, length('ct:') + 1) FROM weir.dead_letters
    WHERE id = $1 AND job IS NULL FOR UPDATE)",
      id);
  if (letter.empty()) return std::nullopt;
  return ClaimedLetter{.id = id,
                       .entry = {.lease = {.log = lease.at(0).number<std::int32_t>(0), .epoch = lease.at(0).number(1)},
                                 .log_name = letter[0].text(4),
                                 .index = letter[0].number<std::uint64_t>(0),
                                 .leaf = letter[0].bytes(1)},
                       .watchlist = letter[0].number<std::int32_t>(2),
                       .doubted = letter[0].flag(3)};
}

StoredWatchlist read_watchlist(Transaction& transaction, std::int32_t number) {
  const Row stored = transaction.query("SELECT searches, archive FROM weir.watchlists WHERE id = $1", number).at(0);
  StoredWatchlist watchlist{.searches = stored.text(0), .archive = stored.flag(1)};
  watchlist.domains =
      first_column(transaction.query("SELECT unnest(domains) FROM weir.watchlists WHERE id = $1", number));
  return watchlist;
}

runtime::Outcome revive(Transaction& transaction, const ClaimedLetter& letter, std::optional<model::LogEntry> entry,
                        const HitSettings& settings) {
  const std::string name_error = entry ? entry->name_error : "";
  if (name_error.empty()) {
    transaction.query("DELETE FROM weir.dead_letters WHERE id = $1", letter.id);
  } else {
    note_failed_replay(transaction, letter.id, "decode", name_error);
  }
  if (!entry) return runtime::Outcome::filtered;
  const runtime::Record<model::LogEntry> record{.item = std::move(*entry)};
  const WrittenEntries written = write_entries(transaction, letter.watchlist, {&record, 1}, settings, letter.doubted);
  return name_error.empty() ? written.outcomes.at(0) : runtime::Outcome::dead;
}

void note_failed_replay(Transaction& transaction, std::int64_t id, const std::string& stage, const std::string& error) {
  transaction.query("UPDATE weir.dead_letters SET stage = $2, error = $3, attempts = attempts + 1 WHERE id = $1", id,
                    stage, model::printable(error));
}

}  // namespace weir::store
