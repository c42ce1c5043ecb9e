#include "weir/store/graph.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "first_column.hpp"

namespace weir::store {
namespace {

using model::Edge;
using model::Entity;

/// Of equal names in a JSON object, Postgres keeps the last.
void append_members(std::string& object, const std::string& more) {
  if (more == "{}") return;
  if (object == "{}") {
    object = more;
  } else if (!object.ends_with(std::string_view{more}.substr(1))) {
    object.back() = ',';
    object.append(more, 1);
  }
}

void write_entities(Transaction& transaction, std::span<const Claim> claims, Age age) {
  const auto by_value = [](const model::Node* left, const model::Node* right) { return *left < *right; };
  std::map<const model::Node*, std::string, decltype(by_value)> entities;
  for (const Claim& claim : claims) {
    for (const Entity& entity : claim.graph->entities) {
      append_members(entities.try_emplace(&entity.node, "{}").first->second, entity.attributes);
    }
  }
  Columns<3> rows;
  for (const auto& [node, attributes] : entities) rows.add(node->type, node->key, attributes);
  if (rows.empty()) return;
  transaction.query(R"(
    INSERT INTO weir.entities AS e (type, key, attributes) SELECT * FROM unnest($1::text[], $2::text[], $3::jsonb[])
    ON CONFLICT (key, type) DO UPDATE
    SET attributes = e.attributes || excluded.attributes, last_seen = greatest(e.last_seen, now()) WHERE $4)",
                    rows, age == Age::fresh);
}

struct ClaimedEdge {
  const Edge* edge;
  const Claim* claim;
  const model::Hash* response;

  [[nodiscard]] auto key() const { return std::tie(edge->from, edge->relation, edge->to, claim->source); }
};

void write_edges(Transaction& transaction, std::vector<ClaimedEdge> edges, Age age) {
  // An edge that one fact has left and another still needs goes on.
  std::ranges::sort(edges, {},
                    [](const ClaimedEdge& one) { return std::tuple_cat(one.key(), std::tie(one.edge->ended)); });
  edges.erase(std::ranges::unique(edges, {}, &ClaimedEdge::key).begin(), edges.end());
  Columns<9> rows;
  for (const auto& [edge, claim, response] : edges) {
    rows.add(edge->from.type, edge->from.key, edge->relation, edge->to.type, edge->to.key, claim->source, edge->ended,
             claim->evidence, response != nullptr ? std::optional{Bytes{model::view(*response)}} : std::nullopt);
  }
  if (rows.empty()) return;
  transaction.query(R"(
    INSERT INTO weir.edges AS e (from_type, from_key, relation, to_type, to_key, source, ended_at, evidence, response)
    SELECT a, b, relation, c, d, source, CASE WHEN ended THEN now() END, evidence, response
    FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bool[],
                $8::text[], $9::bytea[])
         AS u (a, b, relation, c, d, source, ended, evidence, response)
    ON CONFLICT (from_key, from_type, relation, to_key, to_type, source) DO UPDATE
    SET last_seen = CASE WHEN excluded.ended_at IS NULL THEN greatest(e.last_seen, now()) ELSE e.last_seen END,
        ended_at = excluded.ended_at, evidence = excluded.evidence, response = excluded.response
    WHERE $10)",
                    rows, age == Age::fresh);
}

}  // namespace

void write_graph(Transaction& transaction, std::span<const Claim> claims, Age age) {
  std::map<model::Hash, std::string_view> responses;
  std::vector<ClaimedEdge> edges;
  for (const Claim& claim : claims) {
    const model::Hash* response = nullptr;
    if (!claim.response.empty() && !claim.graph->edges.empty()) {
      response = &responses.emplace(model::sha256({claim.response}), claim.response).first->first;
    }
    for (const Edge& edge : claim.graph->edges) edges.push_back({.edge = &edge, .claim = &claim, .response = response});
  }
  for (const auto& [hash, body] : responses) {
    transaction.query(
        "INSERT INTO weir.responses VALUES ($1, $2) ON CONFLICT (sha256) DO UPDATE SET fetched_at = now()",
        Bytes{model::view(hash)}, Bytes{body});
  }
  write_entities(transaction, claims, age);
  write_edges(transaction, std::move(edges), age);
}

void retract_from_graph(Transaction& transaction, const std::vector<std::string>& keys) {
  const auto remove = [&](const char* condition, const std::vector<std::string>& from) {
    return first_column(transaction.query(std::string{"DELETE FROM weir.edges e WHERE source = 'ct' AND "} +
                                              "from_key = ANY($1::text[]) AND " + condition + " RETURNING to_key",
                                          from));
  };
  const std::vector<std::string> names = remove("from_type = 'certificate'", keys);
  const std::vector<std::string> parents = remove(
      "from_type = 'domain' AND NOT EXISTS (SELECT FROM weir.edges c WHERE c.to_key = e.from_key AND c.source = 'ct')",
      names);
  transaction.query(R"(
    DELETE FROM weir.entities n WHERE key = ANY($1::text[] || $2::text[] || $3::text[])
      AND type IN ('certificate', 'domain')
      AND NOT EXISTS (SELECT FROM weir.edges WHERE (from_key, from_type) = (n.key, n.type))
      AND NOT EXISTS (SELECT FROM weir.edges WHERE (to_key, to_type) = (n.key, n.type)))",
                    keys, names, parents);
}

void sweep_responses(Transaction& transaction) {
  transaction.query(R"(
    DELETE FROM weir.responses WHERE sha256 IN (
      SELECT sha256 FROM weir.responses
      WHERE fetched_at < now() - interval '1h' AND NOT EXISTS (SELECT FROM weir.edges WHERE response = sha256)
      FOR UPDATE SKIP LOCKED))");
}

}  // namespace weir::store
