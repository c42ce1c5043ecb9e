#pragma once

#include <cstddef>

#include "weir/store/connection.hpp"

namespace weir::test {

struct GraphLoad {
  unsigned writers = 4;
  unsigned batches = 0;
  /// A host is two entities and an edge, and shares a product with many others through another edge.
  std::size_t hosts_in_a_batch = 0;
  /// All writers draw from these, in random order.
  std::size_t hosts = 0;
};

/// Returns the distinct entities and edges of each batch, summed. Nothing is retried, so a deadlock throws.
std::size_t write_overlapping_graphs(const store::Endpoint& database, const GraphLoad& load);

}  // namespace weir::test
