#include <set>

#include "select.hpp"
#include "weir/model/json_text.hpp"
#include "weir/store/graph.hpp"

namespace weir::store {
namespace {

using model::Node;

constexpr int max_candidates = 10;

Columns<2> columns_of(const std::vector<Node>& nodes) {
  Columns<2> columns;
  for (const Node& node : nodes) columns.add(node.type, node.key);
  return columns;
}

/// Counting stops at the threshold, so a hub costs no more than any other entity.
Report describe(Transaction& transaction, const std::vector<Node>& nodes, unsigned depth, std::size_t hub_degree) {
  return select(transaction, R"(
    SELECT type, key, $3::int AS depth, jsonb_strip_nulls(attributes) AS attributes, first_seen::timestamptz(0),
           last_seen::timestamptz(0), EXISTS (
             SELECT FROM weir.edges WHERE (from_key, from_type) = (key, type) UNION ALL
             SELECT FROM weir.edges WHERE (to_key, to_type) = (key, type) OFFSET $4) AS hub
    FROM weir.entities WHERE (type, key) IN (SELECT * FROM unnest($1::text[], $2::text[])) ORDER BY type, key)",
                columns_of(nodes), depth, hub_degree);
}

/// Those that leave an entity come first: there are few of them, and they say the most.
Report edges_of(Transaction& transaction, const std::vector<Node>& nodes, std::size_t limit) {
  return select(transaction, R"(
    SELECT from_type, from_key, relation, to_type, to_key, source, first_seen::timestamptz(0),
           last_seen::timestamptz(0), ended_at::timestamptz(0), evidence, encode(response, 'hex') AS response
    FROM unnest($1::text[], $2::text[]) AS n (type, key), LATERAL (
      (SELECT *, 0 AS side FROM weir.edges WHERE (from_key, from_type) = (n.key, n.type) LIMIT $3) UNION ALL
      (SELECT *, 1 FROM weir.edges WHERE (to_key, to_type) = (n.key, n.type) LIMIT $3)) e
    ORDER BY side, relation, from_key, to_key, source)",
                columns_of(nodes), limit);
}

std::vector<Node> nodes_in(const Rows& rows) {
  std::vector<Node> nodes;
  for (const Row& row : rows) nodes.emplace_back(row.text(0), row.text(1));
  return nodes;
}

}  // namespace

std::vector<Node> find_entities(Transaction& transaction, const std::vector<std::string>& keys,
                                const std::string& type) {
  return nodes_in(transaction.query(
      "SELECT type, key FROM weir.entities WHERE key = ANY($1::text[]) AND $2 IN (type, '') ORDER BY 1, 2", keys,
      type));
}

std::vector<Node> complete_entities(Transaction& transaction, const std::string& start, const std::string& type) {
  return nodes_in(
      transaction.query("SELECT type, key FROM weir.entities WHERE key >= $1 AND key < $2 AND $3 IN (type, '') ORDER "
                        "BY key, type LIMIT $4",
                        start, start + "\U0010FFFF", type, max_candidates));
}

std::vector<Node> find_entities_by_name(Transaction& transaction, const std::string& text, const std::string& type) {
  return nodes_in(transaction.query(R"(
    SELECT type, key FROM weir.entities WHERE $2 IN (type, '')
      AND (starts_with(lower(attributes->>'name'), lower($1)) OR attributes->'virustotal'->>'md5' = lower($1))
    ORDER BY 1, 2 LIMIT $3)",
                                    text, type, max_candidates));
}

Report read_neighbourhood(Transaction& transaction, const Node& start, const Reach& reach) {
  Report entities = Report::array();
  Report edges = Report::array();
  bool truncated = false;
  std::set<Node> reached{start};
  std::set<std::string> crossed;
  std::vector<Node> frontier{start};
  for (unsigned depth = 0; !frontier.empty(); ++depth) {
    std::vector<Node> entered;
    for (Report& entity : describe(transaction, std::exchange(frontier, {}), depth, reach.hub_degree)) {
      if (depth == 0 || entity.at("hub") == false) entered.emplace_back(entity.at("type"), entity.at("key"));
      entities.push_back(std::move(entity));
    }
    if (depth == reach.depth || truncated) break;
    for (Report& edge : edges_of(transaction, entered, reach.max_edges + 1)) {
      if (!crossed.insert(model::serialize_json(edge)).second) continue;
      truncated = edges.size() == reach.max_edges;
      if (truncated) break;
      for (const Node& end :
           {Node{edge.at("from_type"), edge.at("from_key")}, Node{edge.at("to_type"), edge.at("to_key")}}) {
        if (reached.insert(end).second) frontier.push_back(end);
      }
      edges.push_back(std::move(edge));
    }
  }
  return {{"entities", entities}, {"edges", edges}, {"truncated", truncated}};
}

}  // namespace weir::store
