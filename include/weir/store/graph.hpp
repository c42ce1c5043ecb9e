#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/graph.hpp"
#include "weir/store/reports.hpp"

namespace weir::store {

/// A graph, who says so, and how we know.
struct Claim {
  const model::Graph* graph = nullptr;
  std::string source;
  std::string evidence;
  /// Empty if it is not to be kept.
  std::string_view response;
};

/// What an old response says does not replace what is stored.
enum class Age : bool { fresh, old };

/// Call it once in a transaction: it takes its row locks in one order, so that writers never deadlock.
void write_graph(Transaction& transaction, std::span<const Claim> claims, Age age = Age::fresh);

/// Removes what CT alone has said of these certificates.
void retract_from_graph(Transaction& transaction, const std::vector<std::string>& keys);

/// Deletes the responses that no edge rests on any more.
void sweep_responses(Transaction& transaction);

/// Those with one of these keys. An empty `type` is any.
[[nodiscard]] std::vector<model::Node> find_entities(Transaction& transaction, const std::vector<std::string>& keys,
                                                     const std::string& type);
/// The first few whose key begins with `start`.
[[nodiscard]] std::vector<model::Node> complete_entities(Transaction& transaction, const std::string& start,
                                                         const std::string& type);

/// The first few whose name begins with `text` in any case, or whose MD5 it is. It reads every entity.
[[nodiscard]] std::vector<model::Node> find_entities_by_name(Transaction& transaction, const std::string& text,
                                                             const std::string& type);

struct Reach {
  unsigned depth = 2;
  /// An entity with more edges is shown but not entered, unless it is the start.
  std::size_t hub_degree = 25;
  std::size_t max_edges = 1000;
};

/// An object with `entities`, nearest first, `edges`, and whether it is `truncated`.
[[nodiscard]] Report read_neighbourhood(Transaction& transaction, const model::Node& start, const Reach& reach);

}  // namespace weir::store
