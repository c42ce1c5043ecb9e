#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/certificate.hpp"

namespace weir::model {

/// What an entity is known by.
struct Node {
  Node() = default;
  /// A key too long for an index ends in a hash of the whole.
  Node(std::string of_type, std::string with_key);

  std::string key;
  std::string type;

  auto operator<=>(const Node&) const = default;
};

struct Entity {
  Node node;
  /// A JSON object. Its members replace those that are stored.
  std::string attributes;
};

struct Edge {
  Node from;
  std::string relation;
  Node to;
  /// The source used to claim this, and no longer does.
  bool ended = false;
};

/// What one source says at one time. It may repeat itself.
struct Graph {
  Node add(Node node, std::string attributes = "{}");
  /// Both ends become entities too.
  Edge link(Node from, std::string relation, Node to);
  /// Nothing unless `name` is a host name. It is linked to the registered domain that it lies under.
  std::optional<Node> add_domain(std::string_view name);
  /// With an edge to each name that it covers.
  Node add_certificate(const Certificate& certificate);

  std::vector<Entity> entities;
  std::vector<Edge> edges;
};

/// The node of `name` without its wildcard, or `std::nullopt` if that is not a host name.
[[nodiscard]] std::optional<Node> make_domain_node(std::string_view name);

/// The domain that a certificate's name is about: the name itself, or what a wildcard lies under.
[[nodiscard]] std::string_view without_wildcard(std::string_view name);

}  // namespace weir::model
