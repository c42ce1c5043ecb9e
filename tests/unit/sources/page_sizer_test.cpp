#include "weir/sources/ct/page_sizer.hpp"

#include <gtest/gtest.h>

namespace weir::sources::ct {
namespace {

TEST(PageSizer, LearnsThePageAndNotAShortTail) {
  PageSizer sizer{256};
  sizer.observe({1500700, 1500928}, 4);
  EXPECT_EQ(sizer.size(), 256);
  sizer.observe({1500704, 1500928}, 32);
  EXPECT_EQ(sizer.size(), 32);
  sizer.observe({1500736, 1500768}, 3);
  EXPECT_EQ(sizer.size(), 32);
}

TEST(PageSizer, RecoversFromOneFreakishlyShortReply) {
  PageSizer sizer{256};
  sizer.observe({0, 256}, 1);
  for (int i = 0; i < 300; ++i) sizer.observe({0, sizer.size()}, sizer.size());
  EXPECT_EQ(sizer.size(), 256);
}

}  // namespace
}  // namespace weir::sources::ct
