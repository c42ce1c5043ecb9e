#include <fmt/format.h>

#include "search_page.hpp"
#include "select.hpp"

namespace weir::store {
namespace {

const char* const entity_columns = R"(
  type, key, jsonb_strip_nulls(attributes) AS attributes, first_seen::timestamptz(0), last_seen::timestamptz(0),
  ARRAY[key, type] AS position)";

/// Those for which `test` holds, in which $1 is the text, up to and including `last`.
SearchPage by_key(Transaction& transaction, const Search& search, const char* test, const Position& after,
                  const std::optional<Position>& last = {}) {
  const Position end = last.value_or(Position{"\U0010FFFF", ""});
  return to_page(select(transaction,
                        fmt::format(R"(
    SELECT {} FROM weir.entities WHERE (key, type) > ($2, $3) AND (key, type) <= ($4, $5) AND ({})
    ORDER BY key, type LIMIT $6)",
                                    entity_columns, test),
                        search.text, part_of(after, 0, ""), part_of(after, 1, ""), end[0], end[1], search.limit),
                 search.limit, last);
}

SearchPage by_reading(Transaction& transaction, const Search& search, const char* test, const Position& after) {
  const Rows end = transaction.query(
      "SELECT key, type FROM weir.entities WHERE (key, type) > ($1, $2) ORDER BY key, type OFFSET $3 LIMIT 1",
      part_of(after, 0, ""), part_of(after, 1, ""), search_stretch);
  return by_key(transaction, search, test, after,
                end.empty() ? std::nullopt : std::optional{Position{end[0].text(0), end[0].text(1)}});
}

SearchPage by_tree(Transaction& transaction, const Search& search, const Position& after) {
  return to_page(select(transaction,
                        fmt::format(R"(
    SELECT {} FROM weir.entities
    WHERE type = 'domain' AND weir.tree_key(key) BETWEEN weir.tree_key($1) AND weir.tree_key($1) || $2
      AND weir.tree_key(key) > weir.tree_key($3)
    ORDER BY weir.tree_key(key) LIMIT $4)",
                                    entity_columns),
                        search.text, "\U0010FFFF", part_of(after, 0, ""), search.limit),
                 search.limit);
}

}  // namespace

SearchPage search_entities(Transaction& transaction, const Search& search, const Position& after) {
  switch (search.by) {
    case SearchBy::name:
      return by_key(transaction, search, "key = $1", after);
    case SearchBy::tree:
      return by_tree(transaction, search, after);
    case SearchBy::fingerprint:
      return by_key(transaction, search, R"(key = coalesce(
        (SELECT encode(tbs_sha256, 'hex') FROM weir.ct_sightings WHERE sha256 = decode($1, 'hex') LIMIT 1), $1)
        OR type = 'certificate' AND attributes->>'sha256' = $1)",
                    after);
    case SearchBy::issuer:
      return by_reading(transaction, search, "strpos(lower(attributes->>'issuer'), lower($1)) > 0", after);
    case SearchBy::substring:
      break;
  }
  return by_reading(transaction, search,
                    R"(
    strpos(weir.plain(key), weir.plain($1)) > 0 OR strpos(weir.plain(attributes->>'name'), weir.plain($1)) > 0)",
                    after);
}

SearchPage list_entities(Transaction& transaction, const std::string& type, std::size_t limit, const Position& after) {
  return by_reading(transaction, {.text = type, .limit = limit}, "$1 IN (type, '')", after);
}

}  // namespace weir::store
