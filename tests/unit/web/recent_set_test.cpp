#include "weir/web/recent_set.hpp"

#include <gtest/gtest.h>

namespace weir::web {
namespace {

TEST(RecentSet, RemembersOneWindowAndForgetsAfterTwo) {
  constexpr std::uint64_t window = 100;
  const auto hash = [](std::uint64_t n) { return n * 0x9e3779b97f4a7c15 >> 7U; };
  RecentSet set{window};
  for (std::uint64_t n = 1; n <= 10 * window; ++n) {
    ASSERT_TRUE(set.insert(hash(n)));
    ASSERT_FALSE(set.insert(hash(n > window ? n - window + 1 : 1)));
  }
  EXPECT_TRUE(set.insert(hash(8 * window)));
}

}  // namespace
}  // namespace weir::web
