#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/graph_writers.hpp"
#include "support/postgres.hpp"
#include "support/scratch.hpp"

namespace weir::test {
namespace {

double upserts_a_second(const GraphLoad& load) {
  const Scratch scratch;
  Postgres db{scratch.path()};
  const auto began = std::chrono::steady_clock::now();
  const std::size_t upserts = write_overlapping_graphs(db.endpoint(), load);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
  EXPECT_EQ(db.number("SELECT sum(deadlocks) FROM pg_stat_database"), 0);
  return static_cast<double>(upserts) / time.count();
}

TEST(Graph, FourWritersOnOverlappingKeys) {
  const double baseline = upserts_a_second({.batches = 1000, .hosts_in_a_batch = 1, .hosts = 5000});
  fmt::print("{:>8} {:>10} {:>10} {:>6}\n", "hosts", "in a batch", "upserts/s", "ratio");
  fmt::print("{:>8} {:>10} {:>10.0f} {:>6.1f}\n", 5000, 1, baseline, 1.0);
  for (const std::size_t hosts : {500UL, 5000UL, 500'000UL}) {
    const GraphLoad load{.batches = 200, .hosts_in_a_batch = 100, .hosts = hosts};
    const double rate = upserts_a_second(load);
    fmt::print("{:>8} {:>10} {:>10.0f} {:>6.1f}\n", hosts, load.hosts_in_a_batch, rate, rate / baseline);
    EXPECT_GE(rate, 25'000);
  }
}

}  // namespace
}  // namespace weir::test
