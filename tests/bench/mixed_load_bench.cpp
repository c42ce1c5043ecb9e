#include <fmt/format.h>

#include "support/mixed_load.hpp"

namespace weir::test {
namespace {

TEST_F(MixedLoad, AnHour) {
  const Figures figures = run_for(std::chrono::hours{1}, 10);
  fmt::print("CT entries                   {}\n", figures.entries);
  fmt::print("Shodan, most in any minute   {}; pace {:.1f}%\n", figures.most_at_shodan, 100 * figures.shodan_pace);
  fmt::print("ARES, most in any minute     {}; pace {:.1f}%\n", figures.most_at_ares, 100 * figures.ares_pace);
  fmt::print("Waiting for the dead source  {:.1f}%\n", 100 * figures.waiting);
  EXPECT_GE(figures.shodan_pace, 0.95);
  EXPECT_GE(figures.ares_pace, 0.95);
  EXPECT_LT(figures.waiting, 0.03);
}

}  // namespace
}  // namespace weir::test
