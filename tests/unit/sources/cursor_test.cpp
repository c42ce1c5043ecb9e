#include "weir/sources/ct/cursor.hpp"

#include <algorithm>
#include <numeric>

#include <gmock/gmock.h>

#include "sim/merkle_tree.hpp"
#include "support/property.hpp"
#include "weir/sources/ct/merkle.hpp"

namespace weir::sources::ct {
namespace {

using model::Range;
using test::pick;

class CursorTest : public testing::Test {
 protected:
  CursorTest() {
    for (int i = 0; i < 1000; ++i) log.append(std::to_string(i));
  }

  [[nodiscard]] model::TreeHead head(std::uint64_t size) const { return {.size = size, .root = log.root(size)}; }

  [[nodiscard]] std::vector<model::Hash> hashes(Range range) const {
    std::vector<model::Hash> out;
    for (std::uint64_t i = range.begin; i < range.end; ++i)
      out.push_back(i == tampered ? model::Hash{} : log.node(0, i));
    return out;
  }

  [[nodiscard]] model::Frontier tree(std::uint64_t size) const {
    return check_inclusion(log.node(0, size - 1), size - 1, log.audit_path(size - 1, size), head(size)).value();
  }

  void read_all(Cursor& cursor) const {
    while (const auto range = cursor.next(32)) {
      cursor.take(*range);
      cursor.complete(range->begin, hashes(*range));
    }
  }

  [[nodiscard]] Cursor with_heads(std::initializer_list<std::uint64_t> sizes) const {
    Cursor cursor{{}};
    for (const std::uint64_t size : sizes) EXPECT_TRUE(cursor.add_head(head(size)));
    return cursor;
  }

  sim::MerkleTree log;
  std::uint64_t tampered = UINT64_MAX;
};

TEST_F(CursorTest, StopsAtTheFirstGapInEveryOrderOfCompletion) {
  std::vector<std::uint64_t> order(5);
  std::ranges::iota(order, 0);
  do {
    Cursor cursor = with_heads({50});
    while (const auto range = cursor.next(10)) cursor.take(*range);
    const Range failed{order[0] * 10, (order[0] + 1) * 10};
    for (const std::uint64_t page : std::span{order}.subspan(1))
      cursor.complete(page * 10, hashes({page * 10, (page + 1) * 10}));
    cursor.give_back(failed);
    ASSERT_EQ(cursor.position().read.size, failed.begin);
    ASSERT_EQ(cursor.next(10), failed);
    read_all(cursor);
    ASSERT_EQ(cursor.position().verified.size, 50);
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(CursorTest, VerifiesThroughShortPagesFailuresNewHeadsAndRestarts) {
  test::expect_property(200, [this] {
    Cursor cursor{{}};
    std::vector<Range> out;
    for (int step = 0; step < 200; ++step) {
      const int action = pick(0, 20);
      if (action == 0) {
        cursor = Cursor{cursor.position()};
        out.clear();
      } else if (action < 4) {
        RC_ASSERT(cursor.add_head(head(pick<std::uint64_t>(0, 1000))));
      } else if (const auto next = cursor.next(pick<std::uint64_t>(1, 64)); next && action < 13) {
        cursor.take(*next);
        out.push_back(*next);
      } else if (!out.empty()) {
        std::swap(out.back(), out[pick<std::size_t>(0, out.size() - 1)]);
        const std::uint64_t cut = pick(out.back().begin, out.back().end);
        if (cut > out.back().begin) cursor.complete(out.back().begin, hashes({out.back().begin, cut}));
        cursor.give_back({cut, out.back().end});
        out.pop_back();
      }
      RC_ASSERT(root_of(cursor.position().read) == log.root(cursor.position().read.size));
    }
    for (const Range range : out) cursor.give_back(range);
    read_all(cursor);
    RC_ASSERT(cursor.position().verified.size == cursor.tree_size());
  });
}

TEST_F(CursorTest, NeverVerifiesPastABadEntryAndRecoversByRereading) {
  Cursor cursor = with_heads({100, 250, 400});
  tampered = 200;
  read_all(cursor);
  EXPECT_EQ(cursor.mismatch(), head(250));
  EXPECT_EQ(cursor.position().verified.size, 100);
  EXPECT_EQ(Cursor{cursor.position()}.mismatch(), head(250));

  tampered = UINT64_MAX;
  cursor.rewind();
  EXPECT_EQ(cursor.next(1000), (Range{100, 400}));
  read_all(cursor);
  EXPECT_EQ(cursor.position().verified.size, 400);
}

TEST_F(CursorTest, GivesUpOnlyTheBadRangeAndVerifiesWhatFollows) {
  Cursor cursor = with_heads({100, 250, 400});
  tampered = 200;
  read_all(cursor);
  cursor.go_adrift();
  cursor.anchor(head(250), tree(250));
  const model::UnverifiedRange given_up = cursor.take_unverified().value();
  EXPECT_EQ(given_up.range(), (Range{100, 250}));
  read_all(cursor);
  EXPECT_EQ(cursor.position().verified.size, 400);

  tampered = UINT64_MAX;
  Cursor repair = Cursor::over(given_up);
  read_all(repair);
  EXPECT_EQ(repair.position().verified.size, 250);
}

TEST_F(CursorTest, ReadsOnWhileAdriftAndAnchorsAtALaterHead) {
  Cursor cursor = Cursor::at_head(head(300));
  EXPECT_TRUE(cursor.add_head(head(500)));
  cursor.anchor(head(500), tree(500));
  read_all(cursor);
  EXPECT_EQ(cursor.take_unverified().value().range(), (Range{300, 500}));
  EXPECT_FALSE(cursor.position().adrift);
}

TEST_F(CursorTest, ALaggingLogKeepsFewHeadsButTheFirstAndTheLast) {
  Cursor cursor{{}};
  for (std::uint64_t size = 1; size <= 1000; ++size) EXPECT_TRUE(cursor.add_head(head(size)));
  EXPECT_EQ(cursor.position().heads.size(), 16);
  EXPECT_EQ(cursor.position().heads.front().size, 1);
  EXPECT_EQ(cursor.tree_size(), 1000);
}

TEST_F(CursorTest, IgnoresASmallerHeadButNotASecondRootForOneSize) {
  Cursor cursor = with_heads({100, 50});
  EXPECT_EQ(cursor.tree_size(), 100);
  EXPECT_FALSE(cursor.add_head({.size = 100}));
  read_all(cursor);
  EXPECT_FALSE(cursor.add_head({.size = 100}));
}

TEST_F(CursorTest, ProofsFromTheDefinitionCheckAndAlteredOnesDoNot) {
  test::expect_property(500, [this] {
    const auto size = pick<std::uint64_t>(2, 1000);
    const auto index = pick<std::uint64_t>(1, size - 1);
    auto path = log.audit_path(index, size);
    auto proof = log.consistency(index, size);
    RC_ASSERT(root_of(check_inclusion(log.node(0, index), index, path, head(size)).value()) == log.root(index + 1));
    RC_ASSERT(check_consistency(head(index), head(size), proof));
    ++path[pick<std::size_t>(0, path.size() - 1)][0];
    ++proof[pick<std::size_t>(0, proof.size() - 1)][0];
    RC_ASSERT(!check_inclusion(log.node(0, index), index, path, head(size)).has_value());
    RC_ASSERT(!check_consistency(head(index), head(size), proof));
  });
}

}  // namespace
}  // namespace weir::sources::ct
