#include <fmt/format.h>

#include "search_page.hpp"
#include "select.hpp"

namespace weir::store {
namespace {

/// `found` selects rows of weir.searchable, each with its `position`.
template <class... Arguments>
Report describe(Transaction& transaction, std::string_view found, const Arguments&... arguments) {
  return select(transaction,
                fmt::format(R"(
    SELECT CASE WHEN past_key IS NULL THEN 'ct' ELSE 'crtsh' END AS source,
           CASE WHEN past_key IS NULL THEN encode(id, 'hex') END AS tbs_sha256, names, issuer,
           encode(serial, 'hex') AS serial, not_before, not_after, first_seen::timestamptz(0), coalesce(
             (SELECT f.id FROM weir.findings f
              WHERE kind = 'certificate' AND key = coalesce(past_key, encode(found.id, 'hex'))),
             (SELECT min(finding) FROM weir.finding_certificates WHERE tbs_sha256 = found.id)) AS finding, position
    FROM ({}) found)",
                            found),
                arguments...);
}

/// Certificates with a name whose tree key is in a range. Each is listed under the first of its names that is.
/// `passed` is a name whose certificates an earlier page has listed.
SearchPage by_tree_key(Transaction& transaction, const Search& search, const std::string& name, const Position& after,
                       const std::optional<std::string>& passed = {}) {
  // Until the table is vacuumed, the planner may read and sort a whole tree to give one page of it.
  transaction.query("SET LOCAL enable_bitmapscan = off; SET LOCAL enable_seqscan = off");
  return to_page(describe(transaction, R"(
    SELECT c.*, ARRAY[tree_key, age::text, c.id::text] AS position
    FROM (SELECT DISTINCT * FROM weir.certificate_names
          WHERE (tree_key, age, id) > (greatest($3 COLLATE "C", weir.tree_key($1)), $4::int8, $5::bytea)
            AND tree_key <= weir.tree_key($1) || $2 ORDER BY tree_key, age, id) n,
         LATERAL (SELECT * FROM weir.searchable WHERE id = n.id OFFSET 0) c
    WHERE NOT EXISTS (
      SELECT FROM unnest(names) other WHERE other = $6
        OR weir.tree_key(other) COLLATE "C" >= weir.tree_key($1) AND weir.tree_key(other) < n.tree_key)
    ORDER BY tree_key, age, n.id LIMIT $7)",
                          name, search.by == SearchBy::tree ? "\U0010FFFF" : "", part_of(after, 0, ""),
                          part_of(after, 1, std::to_string(INT64_MIN)), part_of(after, 2, ""), passed, search.limit),
                 search.limit);
}

/// Those for the name itself, and then those for the wildcard that covers it, whose position has a fourth part.
SearchPage by_name(Transaction& transaction, Search search, Position after) {
  const std::size_t dot = search.text.find('.');
  SearchPage own;
  if (after.size() < 4) {
    own = by_tree_key(transaction, search, search.text, std::exchange(after, {}));
    if (own.next || dot == std::string::npos) return own;
  }
  search.limit -= own.rows.size();
  SearchPage covering = by_tree_key(transaction, search, '*' + search.text.substr(dot), after, search.text);
  if (covering.next) covering.next->emplace_back("wildcard");
  covering.rows.insert(covering.rows.begin(), own.rows.begin(), own.rows.end());
  return covering;
}

SearchPage by_fingerprint(Transaction& transaction, const Search& search) {
  return to_page(describe(transaction, R"(
    SELECT *, NULL AS position FROM weir.searchable WHERE past_key IS NULL AND id = coalesce(
      (SELECT tbs_sha256 FROM weir.ct_sightings WHERE sha256 = decode($1, 'hex') LIMIT 1), decode($1, 'hex')))",
                          search.text),
                 SIZE_MAX);
}

SearchPage by_reading(Transaction& transaction, const Search& search, const Position& after) {
  const std::string newest = part_of(after, 0, "infinity");
  const Rows end = transaction.query(
      "SELECT first_seen FROM weir.searchable WHERE first_seen < $1 ORDER BY 1 DESC OFFSET $2 LIMIT 1", newest,
      search_stretch);
  const std::string oldest = end.empty() ? "-infinity" : end[0].text(0);
  const char* const text =
      search.by == SearchBy::issuer ? "lower(issuer), lower($1)" : R"(array_to_string(names, E'\n'), $1)";
  return to_page(describe(transaction,
                          fmt::format(R"(
    SELECT *, ARRAY[first_seen::text, id::text] AS position FROM weir.searchable
    WHERE first_seen BETWEEN $2 AND $3 AND (first_seen < $3 OR id < $4::bytea) AND strpos({}) > 0
    ORDER BY first_seen DESC, id DESC LIMIT $5)",
                                      text),
                          search.text, oldest, newest, part_of(after, 1, ""), search.limit),
                 search.limit, end.empty() ? std::nullopt : std::optional{Position{oldest}});
}

}  // namespace

SearchPage search_certificates(Transaction& transaction, const Search& search, const Position& after) {
  if (search.by == SearchBy::name) return by_name(transaction, search, after);
  if (search.by == SearchBy::tree) return by_tree_key(transaction, search, search.text, after);
  if (search.by == SearchBy::fingerprint) return by_fingerprint(transaction, search);
  return by_reading(transaction, search, after);
}

}  // namespace weir::store
