#include "weir/store/answers.hpp"

#include <map>

#include "weir/model/json.hpp"

namespace weir::store {
namespace {

using model::Observation;
using Coverage = Observation::Coverage;

const char* const answer_columns =
    "SELECT summary, coalesce(caveat, ''), extract(epoch FROM now() - fetched_at)::int8 FROM weir.answers ";

Value edge_text(const std::optional<model::Edge>& edge) {
  if (!edge) return std::nullopt;
  return to_sql(std::vector{edge->from.type, edge->from.key, edge->relation, edge->to.type, edge->to.key});
}

/// From `about`, `what`, the values before and after, and the old edge as JSON.
void note_changes(const Rows& rows, Comparison& comparison) {
  for (const Row& row : rows) {
    const auto value = [&](std::size_t column) { return row.is_null(column) ? Value{} : Value{row.text(column)}; };
    comparison.changes.push_back({.about = row.text(0), .what = row.text(1), .before = value(2), .after = value(3)});
    if (row.is_null(4)) continue;
    const model::Json edge = model::deserialize_json(row.text(4));
    comparison.ended.push_back(
        {.from = {edge.at(0), edge.at(1)}, .relation = edge.at(2), .to = {edge.at(3), edge.at(4)}, .ended = true});
  }
}

/// Where a response gives one fact several values, they are joined in an order that does not depend on theirs.
Columns<5> distinct_facts(const std::vector<model::Fact>& facts) {
  std::map<model::Hash, std::map<std::string, const model::Fact*>> by_key;
  for (const model::Fact& fact : facts)
    by_key[model::sha256({fact.about, "\n", fact.what, "\n", fact.which})].emplace(fact.value, &fact);
  Columns<5> rows;
  for (const auto& [key, values] : by_key) {
    std::string joined;
    for (const auto& [value, fact] : values) joined += (joined.empty() ? "" : " and ") + value;
    const model::Fact& first = *values.begin()->second;
    rows.add(Bytes{model::view(key)}, first.about, first.what, joined, edge_text(first.edge));
  }
  return rows;
}

void copy_severities(const std::vector<model::Fact>& facts, std::vector<model::Change>& changes) {
  std::map<std::string_view, double> severities;
  for (const model::Fact& fact : facts) {
    if (fact.severity) severities.emplace(fact.value, *fact.severity);
  }
  for (model::Change& change : changes) {
    if (const auto found = severities.find(change.after.value_or("")); found != severities.end())
      change.severity = found->second;
  }
}

std::vector<StoredAnswer> answers_in(const Rows& rows) {
  std::vector<StoredAnswer> answers;
  for (const Row& row : rows)
    answers.push_back({.summary = row.text(0), .caveat = row.text(1), .age = std::chrono::seconds{row.number(2)}});
  return answers;
}

}  // namespace

Comparison compare_facts(Transaction& transaction, const HeldJob& held, const Observation& seen) {
  const auto& [source, kind, subject] = held.job.question;
  const Rows earlier = transaction.query(
      "SELECT whole FROM weir.answers WHERE (source, kind, subject) = ($1, $2, $3) AND polled_at IS NOT NULL", source,
      kind, subject);
  Comparison comparison{.baseline = earlier.empty(),
                        .doubtful = !earlier.empty() && (!earlier.front().flag(0) || seen.coverage == Coverage::cut)};
  note_changes(transaction.query(R"(
    WITH given AS (
      SELECT * FROM unnest($5::bytea[], $6::text[], $7::text[], $8::text[], $9::text[])
        AS g (key, about, what, value, edge)),
    written AS (
      INSERT INTO weir.facts AS f SELECT $1, $2, $3, key, about, what, value, edge::text[], $4 FROM given
      ON CONFLICT (source, kind, subject, key) DO UPDATE
      SET value = excluded.value, edge = excluded.edge, job = $4, misses = 0
      WHERE f.job <> $4)
    SELECT g.about, g.what, f.value, g.value, to_json(f.edge)
    FROM given g LEFT JOIN weir.facts f ON (f.source, f.kind, f.subject, f.key) = ($1, $2, $3, g.key)
    WHERE f.value IS DISTINCT FROM g.value AND f.job IS DISTINCT FROM $4 ORDER BY 1, 2, 4)",
                                 source, kind, subject, held.id, distinct_facts(seen.facts)),
               comparison);
  copy_severities(seen.facts, comparison.changes);
  if (seen.next || (seen.coverage != Coverage::complete && seen.coverage != Coverage::unsure)) return comparison;
  const std::size_t present = comparison.changes.size();
  note_changes(transaction.query(R"(
    WITH missed AS (
      UPDATE weir.facts SET misses = misses + 1
      WHERE (source, kind, subject) = ($1, $2, $3) AND job <> $4 AND misses + 1 < $5),
    gone AS (
      DELETE FROM weir.facts WHERE (source, kind, subject) = ($1, $2, $3) AND job <> $4 AND misses + 1 >= $5
      RETURNING about, what, value, NULL, to_json(edge))
    SELECT * FROM gone ORDER BY 1, 2, 3)",
                                 source, kind, subject, held.id, seen.polls_until_gone),
               comparison);
  if (seen.coverage == Coverage::unsure) comparison.changes.resize(present);
  return comparison;
}

void write_answer(Transaction& transaction, const model::Job& job, const Observation& seen, bool followed) {
  const auto& [source, kind, subject] = job.question;
  if (seen.coverage == Coverage::broken) return;
  transaction.query(R"(
    INSERT INTO weir.answers AS a
    VALUES ($1, $2, $3, $4, nullif($5, ''), now(), CASE WHEN $6 THEN now() END, $6 AND $7, $8)
    ON CONFLICT (source, kind, subject) DO UPDATE
    SET summary = $4, caveat = excluded.caveat, fetched_at = now(),
        polled_at = coalesce(excluded.polled_at, a.polled_at),
        whole = a.whole OR excluded.whole, followed = $8)",
                    source, kind, subject, seen.summary, seen.caveat, job.watched && !seen.next,
                    seen.coverage != Coverage::cut, followed);
}

std::optional<StoredAnswer> read_answer(Transaction& transaction, const model::Question& question) {
  std::vector<StoredAnswer> answers =
      answers_in(transaction.query(std::string{answer_columns} + "WHERE (source, kind, subject) = ($1, $2, $3)",
                                   question.source, question.kind, question.subject));
  return answers.empty() ? std::nullopt : std::optional{std::move(answers.front())};
}

std::vector<StoredAnswer> read_similar_answers(Transaction& transaction, const model::Question& question) {
  return answers_in(
      transaction.query(std::string{answer_columns} + "WHERE (source, kind) = ($1, $2) ORDER BY fetched_at DESC",
                        question.source, question.kind));
}

}  // namespace weir::store
