#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/graph_views.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"

namespace weir::app {

int show_graph(const Config& config, const GraphOptions& options) {
  const store::Report neighbourhood = Storage{config}.report(
      [&](store::Transaction& transaction) { return operations::show_neighbourhood(transaction, options.query); });
  if (neighbourhood.at("truncated") == true) {
    std::cerr << fmt::format("weir: stopped at {} edges; --limit raises that\n",
                             grouped(options.query.reach.max_edges));
  }
  if (options.format == "json") return print_json(neighbourhood);
  (options.format == "dot" ? print_dot : print_tree)(std::cout, neighbourhood);
  return EXIT_SUCCESS;
}

}  // namespace weir::app
