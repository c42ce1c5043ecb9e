#include "weir/app/graph_views.hpp"

#include <iomanip>
#include <map>
#include <sstream>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/graph.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

using model::Node;
using store::Report;

Node end_of(const Report& object, const std::string& prefix) {
  return {object.at(prefix + "type"), object.at(prefix + "key")};
}

std::string label_of(const Report& entity) {
  const Report& attributes = entity.at("attributes");
  std::string label = fmt::format("{} {}", entity.at("type").get<std::string>(), entity.at("key").get<std::string>());
  for (const char* telling : {"name", "issuer"}) {
    if (attributes.contains(telling) && attributes.at(telling).is_string())
      label += fmt::format(" \"{}\"", attributes.at(telling).get<std::string>());
  }
  return model::printable(label, 300);
}

std::string note_on(const Report& edge) {
  const auto day = [&](const char* column) {
    return edge.at(column).get<std::string>().substr(0, std::size("2000-01-01") - 1);
  };
  const std::string source = edge.at("source");
  if (!edge.at("ended_at").is_null()) return fmt::format("{}, ended {}", source, day("ended_at"));
  return fmt::format("{}, {}{}", source, day("first_seen"),
                     day("first_seen") == day("last_seen") ? "" : " to " + day("last_seen"));
}

struct Branch {
  const Report* edge = nullptr;
  Node far_end;
  bool outward = false;
  /// This is where the far end is entered.
  bool enters = false;
};

/// Edges come in the order in which the walk met them, so the first to reach an entity is on a shortest path.
std::map<Node, std::vector<Branch>> grow_branches(const Report& edges, const std::map<Node, const Report*>& entities,
                                                  const Node& start) {
  std::map<Node, std::vector<Branch>> branches{{start, {}}};
  const auto rank = [&](const Node& node) {
    const Report& entity = *entities.at(node);
    return std::pair{entity.at("depth").get<int>(), entity.at("hub").get<bool>()};
  };
  for (const Report& edge : edges) {
    const Node from = end_of(edge, "from_");
    const Node to = end_of(edge, "to_");
    if (!entities.contains(from) || !entities.contains(to)) continue;  // retracted during the walk
    const bool outward = rank(from) <= rank(to);
    const Node& far_end = outward ? to : from;
    const bool enters = branches.try_emplace(far_end).second;
    branches[outward ? from : to].push_back({.edge = &edge, .far_end = far_end, .outward = outward, .enters = enters});
  }
  return branches;
}

std::string dot_string(const std::string& text) {
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

}  // namespace

void print_tree(std::ostream& out, const Report& neighbourhood) {
  std::map<Node, const Report*> entities;
  for (const Report& entity : neighbourhood.at("entities")) entities.emplace(end_of(entity, ""), &entity);
  const Node start = end_of(neighbourhood.at("entities").at(0), "");
  const std::map<Node, std::vector<Branch>> branches = grow_branches(neighbourhood.at("edges"), entities, start);

  struct Depth {
    const std::vector<Branch>* branches;
    std::size_t next = 0;
    std::string indent;
  };
  out << label_of(*entities.at(start)) << '\n';
  for (std::vector levels{Depth{.branches = &branches.at(start)}}; !levels.empty();) {
    Depth& level = levels.back();
    if (level.next == level.branches->size()) {
      levels.pop_back();
      continue;
    }
    const Branch& branch = level.branches->at(level.next++);
    const bool last = level.next == level.branches->size();
    const Report& entity = *entities.at(branch.far_end);
    out << fmt::format("{}{} {} {} {}  [{}]{}\n", level.indent, last ? "└─" : "├─",
                       branch.edge->at("relation").get<std::string>(), branch.outward ? "→" : "←", label_of(entity),
                       note_on(*branch.edge),
                       entity.at("hub") == true && branch.far_end != start ? " (hub, not followed)" : "");
    if (branch.enters)
      levels.push_back({.branches = &branches.at(branch.far_end), .indent = level.indent + (last ? "   " : "│  ")});
  }
}

void print_dot(std::ostream& out, const Report& neighbourhood) {
  const auto name = [](const Report& object, const std::string& prefix) {
    const Node node = end_of(object, prefix);
    return dot_string(model::printable(node.type + ' ' + node.key));
  };
  out << "digraph weir {\n  rankdir=LR;\n  node [shape=box];\n";
  for (const Report& entity : neighbourhood.at("entities")) {
    // Graphviz reads HTML entities in labels.
    out << fmt::format("  {} [label={}{}];\n", name(entity, ""),
                       dot_string(boost::replace_all_copy(label_of(entity), "&", "&amp;")),
                       entity.at("hub") == true ? ", peripheries=2" : "");
  }
  for (const Report& edge : neighbourhood.at("edges")) {
    out << fmt::format("  {} -> {} [label={}{}];\n", name(edge, "from_"), name(edge, "to_"),
                       dot_string(fmt::format("{} ({})", edge.at("relation").get<std::string>(), note_on(edge))),
                       edge.at("ended_at").is_null() ? "" : ", style=dashed");
  }
  out << "}\n";
}

}  // namespace weir::app
