#include "support/graph_writers.hpp"

#include <future>
#include <random>
#include <set>

#include <fmt/format.h>

#include "weir/store/graph.hpp"

namespace weir::test {
namespace {

constexpr std::size_t products = 500;

std::size_t write_batches(const store::Endpoint& database, const GraphLoad& load, unsigned seed) {
  store::Connection connection{database};
  std::mt19937 random{seed};
  std::size_t upserts = 0;
  for (unsigned batch = 0; batch < load.batches; ++batch) {
    model::Graph graph;
    std::set<std::size_t> hosts;
    std::set<std::size_t> used;
    for (std::size_t i = 0; i < load.hosts_in_a_batch; ++i) {
      const std::size_t host = random() % load.hosts;
      const std::string address = fmt::format("2001:db8::{:x}", host);
      const model::Node service = graph.add({"service", fmt::format("[{}]:443/tcp", address)},
                                            fmt::format(R"({{"port":443,"scan":{}}})", batch));
      graph.link({"ip", address}, "runs", service);
      graph.link(service, "uses", {"product", fmt::format("server {}", host % products)});
      hosts.insert(host);
      used.insert(host % products);
    }
    connection.transact([&](store::Transaction& transaction) {
      store::write_graph(
          transaction,
          std::array{store::Claim{.graph = &graph, .source = "shodan", .evidence = "search net:2001:db8::/32"}});
    });
    upserts += (4 * hosts.size()) + used.size();
  }
  return upserts;
}

}  // namespace

std::size_t write_overlapping_graphs(const store::Endpoint& database, const GraphLoad& load) {
  std::vector<std::future<std::size_t>> writers;
  writers.reserve(load.writers);
  for (unsigned seed = 0; seed < load.writers; ++seed)
    writers.push_back(std::async(std::launch::async, write_batches, database, load, seed));
  std::size_t upserts = 0;
  for (auto& writer : writers) upserts += writer.get();
  return upserts;
}

}  // namespace weir::test
