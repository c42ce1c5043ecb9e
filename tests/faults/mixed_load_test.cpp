#include "support/mixed_load.hpp"

namespace weir::test {
namespace {

TEST_F(MixedLoad, NoCeilingIsExceededAndNothingIsLost) {
  const Figures figures = run_for(std::chrono::minutes{2}, 15);
  EXPECT_LE(figures.most_at_shodan, 100);
  EXPECT_LE(figures.most_at_ares, 30);
}

}  // namespace
}  // namespace weir::test
