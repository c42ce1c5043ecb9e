#include <fmt/format.h>

#include "support/fleet.hpp"

namespace weir::test {
namespace {

TEST_F(Fleet, ThreeRoundsWithLeasesThatRunOut) {
  const Figures figures = run_rounds(3, Leases::run_out);
  fmt::print(
      "{} entries; {} calls, at most {} in a window of 20\neven again within {:.1f} s of a join, and {:.1f} s of a "
      "kill or a freeze\n",
      figures.entries, figures.calls, figures.most_in_a_window, figures.after_join.count(), figures.after_loss.count());
  EXPECT_LT(std::max(figures.after_join, figures.after_loss).count(), 30);
}

}  // namespace
}  // namespace weir::test
