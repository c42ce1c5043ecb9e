#include "weir/store/erasure.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "first_column.hpp"
#include "locks.hpp"
#include "weir/model/alert.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json_text.hpp"

namespace weir::store {
namespace {

using model::Node;
using Strings = std::set<std::string>;

const char* const blank = "[erased]";

/// An answer lists companies by `ico`, and a company's members by `key`.
bool describes(const Report& object, const Strings& keys) {
  return object.is_object() && (keys.contains(object.value("key", "")) || keys.contains(object.value("ico", "")));
}

std::string summary_without(const std::string& text, const Strings& keys) {
  Report summary = model::deserialize_ordered_json(text);
  if (describes(summary, keys)) return "{}";
  for (Report& list : summary) {
    if (list.is_array())
      std::erase_if(list.get_ref<Report::array_t&>(), [&](const Report& one) { return describes(one, keys); });
  }
  return model::serialize_json(summary);
}

/// Returns the values that it has blanked, which are how the finding spells them.
Strings blank_changes(Report& changes, const Node& person, const std::string& name) {
  Strings blanked;
  for (Report& change : changes) {
    for (const char* side : {"before", "after"}) {
      Report& value = change.at(side);
      if (value.is_null() || value == blank) continue;
      if (change.at("about") == person.key || model::fold(value.get<std::string>()) == model::fold(name))
        blanked.insert(std::exchange(value, blank).get<std::string>());
    }
  }
  return blanked;
}

/// In the text of a JSON value. Each is the whole of a string, or stands between words.
std::string blank_out(std::string json, const Strings& spellings) {
  for (const std::string& spelling : spellings) {
    const std::string quoted = model::serialize_json(Report(spelling));
    const std::string bare = quoted.substr(1, quoted.size() - 2);
    for (const char* before : {" ", "\""}) {
      for (const char* after : {" ", "\"", ",", ";", "."})
        boost::replace_all(json, before + bare + after, std::string{before} + blank + after);
    }
  }
  return json;
}

std::size_t blank_findings(Transaction& transaction, const Node& person, const std::string& name,
                           const std::vector<std::string>& companies) {
  std::size_t count = 0;
  for (const Row& row : transaction.query(R"(
         SELECT id, changes, to_json(reasons) FROM weir.findings
         WHERE kind IN ('company_change', 'company_namesake') AND changes IS NOT NULL
           AND EXISTS (SELECT FROM jsonb_array_elements(changes) change WHERE change->>'about' = ANY($1::text[]))
         ORDER BY kind, key FOR NO KEY UPDATE)",
                                          companies)) {
    Report changes = model::deserialize_ordered_json(row.text(1));
    const Strings spellings = blank_changes(changes, person, name);
    if (spellings.empty()) continue;
    ++count;
    transaction.query(
        "UPDATE weir.findings SET changes = $2, reasons = $3 WHERE id = $1", row.text(0),
        model::serialize_json(changes),
        model::deserialize_ordered_json(blank_out(row.text(2), spellings)).get<std::vector<std::string>>());
    transaction.query("UPDATE weir.decisions SET reason = replace(reason, $2, $3) WHERE finding = $1", row.text(0),
                      name, blank);
  }
  return count;
}

void forget_answers(Transaction& transaction, const Node& person, const std::vector<std::string>& companies) {
  // A company that is no longer polled loses its baseline too, so that watching it again reports nobody as new.
  transaction.query(R"(
    WITH gone AS (DELETE FROM weir.facts WHERE source = 'ares' AND $1 IN (about, edge[2]) RETURNING kind, subject)
    UPDATE weir.answers SET polled_at = NULL WHERE source = 'ares' AND (kind, subject) IN (TABLE gone)
      AND subject NOT IN (SELECT subject FROM weir.polls WHERE source = 'ares'))",
                    person.key);
  for (const Row& row : transaction.query(R"(
         SELECT kind, subject, summary FROM weir.answers
         WHERE source = 'ares' AND (subject = ANY($2::text[]) OR strpos(summary::text, $1) > 0) FOR UPDATE)",
                                          person.key, companies)) {
    transaction.query("UPDATE weir.answers SET summary = $3 WHERE (source, kind, subject) = ('ares', $1, $2)",
                      row.text(0), row.text(1), summary_without(row.text(2), {person.key}));
  }
}

std::string name_of(Transaction& transaction, const Node& person) {
  const Rows rows =
      transaction.query("SELECT coalesce(attributes->>'name', key) FROM weir.entities WHERE (key, type) = ($1, $2)",
                        person.key, person.type);
  return rows.empty() ? person.key : rows[0].text(0);
}

/// Those that they have or had a role in, and their own key, which is a company's if they are a sole trader.
std::vector<std::string> companies_of(Transaction& transaction, const Node& person) {
  return first_column(transaction.query(
      "SELECT to_key FROM weir.edges WHERE (from_key, from_type, to_type) = ($1, $2, 'company') UNION SELECT $1",
      person.key, person.type));
}

}  // namespace

std::vector<Node> find_people(Transaction& transaction, const std::string& key_or_name) {
  std::vector<Node> people;
  for (const Row& row : transaction.query(R"(
         SELECT type, key FROM weir.entities WHERE type IN ('person', 'company') AND weir.is_personal(type, attributes)
           AND weir.plain($1) IN (key, weir.plain(attributes->>'name')) ORDER BY 1, 2)",
                                          key_or_name)) {
    people.emplace_back(row.text(0), row.text(1));
  }
  return people;
}

bool is_polled(Transaction& transaction, const Node& company) {
  return !transaction
              .query("SELECT FROM weir.polls WHERE (source, kind, subject) = ('ares', 'company', $1)", company.key)
              .empty();
}

Report forget(Transaction& transaction, const Node& person) {
  take_lock(transaction, erasure_lock);
  const std::vector<std::string> companies = companies_of(transaction, person);
  forget_answers(transaction, person, companies);
  const std::size_t findings = blank_findings(transaction, person, name_of(transaction, person), companies);
  const Rows edges = transaction.query(R"(
    WITH entity AS (DELETE FROM weir.entities WHERE (key, type) = ($1, $2)),
    gone AS (DELETE FROM weir.edges WHERE (from_key, from_type) = ($1, $2) OR (to_key, to_type) = ($1, $2) RETURNING *),
    bodies AS (DELETE FROM weir.responses WHERE sha256 IN (SELECT response FROM gone)),
    homes AS (
      DELETE FROM weir.entities WHERE type = 'address' AND key IN (SELECT to_key FROM gone)
        AND NOT EXISTS (SELECT FROM weir.edges WHERE (to_key, to_type) = (key, type) AND from_key <> $1))
    SELECT FROM gone)",
                                       person.key, person.type);
  return {{"edges", edges.size()}, {"findings", findings}};
}

Report erase(Transaction& transaction, const Node& person) {
  take_lock(transaction, erasure_lock);
  transaction.query("INSERT INTO weir.erasures VALUES ($1) ON CONFLICT DO NOTHING",
                    Bytes{model::view(model::sha256({person.key}))});
  const std::string name = name_of(transaction, person);
  const Rows letters = transaction.query(R"(
    DELETE FROM weir.dead_letters WHERE source = 'ares'
      AND (job->>'subject' = ANY($1::text[]) OR position(convert_to($2, 'UTF8') IN payload) > 0)
    RETURNING 1)",
                                         companies_of(transaction, person), name);
  // An alert that waits, or that was refused, holds its whole message.
  const std::string quoted = model::serialize_json(Report(name));
  transaction.query(R"(
    WITH waiting AS (
      UPDATE weir.jobs SET cursor = replace(cursor, $1, $2) WHERE source LIKE $3 AND strpos(cursor, $1) > 0)
    UPDATE weir.dead_letters SET job = job || jsonb_build_object('cursor', replace(job->>'cursor', $1, $2))
    WHERE source LIKE $3 AND strpos(job->>'cursor', $1) > 0)",
                    quoted.substr(1, quoted.size() - 2), blank, std::string{model::alert_prefix} + '%');
  Report counts = forget(transaction, person);
  counts["dead_letters"] = letters.size();
  return counts;
}

std::optional<model::Observation> without_erased(Transaction& transaction, const model::Observation& seen) {
  std::vector<std::string> keys;
  for (const model::Entity& entity : seen.graph.entities) {
    if (entity.node.type == "person" || entity.node.type == "company") keys.push_back(entity.node.key);
  }
  if (keys.empty()) return std::nullopt;
  transaction.query("SELECT pg_advisory_xact_lock_shared($1)", erasure_lock);
  const std::vector<std::string> found = first_column(transaction.query(
      "SELECT key FROM unnest($1::text[]) key JOIN weir.erasures ON key_sha256 = sha256(convert_to(key, 'UTF8'))",
      keys));
  if (found.empty()) return std::nullopt;

  const Strings erased{found.begin(), found.end()};
  const auto touches = [&](const model::Edge& edge) {
    return erased.contains(edge.from.key) || erased.contains(edge.to.key);
  };
  model::Observation kept = seen;
  kept.summary = summary_without(seen.summary, erased);
  kept.keep_body = false;
  if (kept.summary == "{}") kept.caveat = "it was erased on request, so nothing about it is stored or reported";
  std::erase_if(kept.graph.edges, touches);
  std::erase_if(kept.facts, [&](const model::Fact& fact) {
    return erased.contains(fact.about) || (fact.edge && touches(*fact.edge));
  });
  std::erase_if(kept.graph.entities, [&](const model::Entity& entity) {
    const bool is_home =
        entity.node.type == "address" && !std::ranges::contains(kept.graph.edges, entity.node, &model::Edge::to);
    return is_home || erased.contains(entity.node.key);
  });
  return kept;
}

}  // namespace weir::store
