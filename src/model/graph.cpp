#include "weir/model/graph.hpp"

#include "weir/model/identifiers.hpp"
#include "weir/model/json.hpp"
#include "weir/model/output.hpp"
#include "weir/model/text.hpp"

namespace weir::model {
namespace {

constexpr std::size_t max_key = 600;

OrderedJson time_or_null(std::optional<std::int64_t> seconds) {
  return seconds ? OrderedJson(iso_time(*seconds)) : OrderedJson{};
}

}  // namespace

Node::Node(std::string of_type, std::string with_key) : key{std::move(with_key)}, type{std::move(of_type)} {
  if (key.size() > max_key) key = printable(key, max_key / 2) + to_hex(view(sha256({key})));
}

Node Graph::add(Node node, std::string attributes) {
  return entities.emplace_back(Entity{.node = std::move(node), .attributes = std::move(attributes)}).node;
}

Edge Graph::link(Node from, std::string relation, Node to) {
  return edges.emplace_back(
      Edge{.from = add(std::move(from)), .relation = std::move(relation), .to = add(std::move(to))});
}

std::optional<Node> Graph::add_domain(std::string_view name) {
  const std::optional<std::string> domain = to_domain(name);
  if (!domain) return std::nullopt;
  const std::optional<std::string> registered = registered_domain(*domain);
  if (!registered || registered == domain) return add({"domain", *domain});
  return link({"domain", *domain}, "subdomain_of", {"domain", *registered}).from;
}

Node Graph::add_certificate(const Certificate& certificate) {
  const OrderedJson attributes{{"issuer", certificate.issuer},
                               {"serial", to_hex(certificate.serial)},
                               {"not_before", time_or_null(certificate.not_before)},
                               {"not_after", time_or_null(certificate.not_after)}};
  Node node = add({"certificate", to_hex(view(certificate.tbs_sha256))}, serialize_json(attributes));
  for (const std::string& name : certificate.names) {
    const std::string_view base = without_wildcard(name);
    if (const auto domain = add_domain(base)) link(node, base == name ? "covers" : "covers_names_under", *domain);
  }
  return node;
}

std::optional<Node> make_domain_node(std::string_view name) {
  const std::optional<std::string> domain = to_domain(without_wildcard(name));
  return domain ? std::optional{Node{"domain", *domain}} : std::nullopt;
}

std::string_view without_wildcard(std::string_view name) { return name.starts_with("*.") ? name.substr(2) : name; }

}  // namespace weir::model
