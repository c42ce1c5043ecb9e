#include "weir/sources/ct/cursor.hpp"

#include <algorithm>
#include <utility>

#include "weir/sources/ct/merkle.hpp"

namespace weir::sources::ct {
namespace {

/// A lagging log is verified at each of these in turn. They are stored with the cursor, so they are few.
constexpr std::size_t max_heads = 16;

}  // namespace

Cursor::Cursor(model::LogPosition position) : position_{std::move(position)}, handed_out_{position_.read.size} {
  check_heads();
}

Cursor Cursor::at_head(const model::TreeHead& head) {
  const model::Frontier tree = unknown_tree(head.size);
  return Cursor{{.first_index = head.size,
                 .read = tree,
                 .verified = tree,
                 .adrift = head.size > 0,
                 .heads = {head},
                 .first_head = head}};
}

Cursor Cursor::over(const model::UnverifiedRange& range) {
  return Cursor{{.first_index = range.start.size, .read = range.start, .verified = range.start, .heads = {range.head}}};
}

bool Cursor::add_head(const model::TreeHead& head) {
  auto& heads = position_.heads;
  if (const auto same = std::ranges::find(heads, head.size, &model::TreeHead::size); same != heads.end()) {
    return same->root == head.root;
  }
  if (head.size == position_.verified.size && !position_.adrift) return root_of(position_.verified) == head.root;
  if (head.size <= tree_size()) return true;
  heads.push_back(head);
  if (heads.size() > max_heads) thin_heads();
  return true;
}

/// Drops the head whose loss leaves the shortest stretch without one, though never the one to stop at.
void Cursor::thin_heads() {
  auto& heads = position_.heads;
  const auto stretch = [&](std::size_t i) {
    return heads[i].size == stop_ ? UINT64_MAX : heads[i + 1].size - heads[i - 1].size;
  };
  std::size_t dropped = 1;
  for (std::size_t i = 2; i + 1 < heads.size(); ++i) {
    if (stretch(i) < stretch(dropped)) dropped = i;
  }
  heads.erase(heads.begin() + static_cast<std::ptrdiff_t>(dropped));
}

model::TreeHead Cursor::largest_head() const {
  if (!position_.heads.empty()) return position_.heads.back();
  return {.size = position_.verified.size, .root = root_of(position_.verified)};
}

std::uint64_t Cursor::tree_size() const {
  return position_.heads.empty() ? position_.read.size : position_.heads.back().size;
}

std::uint64_t Cursor::goal() const { return std::min(tree_size(), stop_); }

std::optional<model::Range> Cursor::next(std::uint64_t page_size) const {
  model::Range range{.begin = handed_out_, .end = goal()};
  if (!returned_.empty()) range = {.begin = returned_.begin()->first, .end = returned_.begin()->second};
  if (mismatch_ || range.begin >= range.end) return std::nullopt;
  range.end = std::min(range.end, (range.begin / page_size + 1) * page_size);
  return range;
}

void Cursor::take(model::Range range) {
  if (const auto hole = returned_.extract(range.begin)) give_back({.begin = range.end, .end = hole.mapped()});
  handed_out_ = std::max(handed_out_, range.end);
}

void Cursor::give_back(model::Range range) {
  if (range.begin < range.end) returned_.emplace(range.begin, range.end);
}

void Cursor::complete(std::uint64_t begin, std::vector<model::Hash> leaf_hashes) {
  waiting_.emplace(begin, std::move(leaf_hashes));
  advance();
}

void Cursor::advance() {
  while (const auto page = waiting_.extract(position_.read.size)) {
    for (const model::Hash& hash : page.mapped()) {
      if (mismatch_) return;
      append(position_.read, hash);
      check_heads();
    }
  }
}

void Cursor::check_heads() {
  if (anchor_ && anchor_->tree.size == position_.read.size) {
    if (position_.verified.size < anchor_->head.size) {
      unverified_ = model::UnverifiedRange{.start = position_.verified, .head = anchor_->head};
    }
    position_.verified = position_.read = anchor_->tree;
    position_.adrift = false;
    anchor_.reset();
  }
  auto& heads = position_.heads;
  // While adrift, the head that the cursor stands on stays: it is the best place to anchor.
  if (!heads.empty() && heads.front().size < position_.read.size) heads.erase(heads.begin());
  if (position_.adrift || heads.empty() || heads.front().size != position_.read.size) return;
  if (root_of(position_.read) != heads.front().root) {
    mismatch_ = heads.front();
    return;
  }
  position_.verified = position_.read;
  position_.failed_readings = 0;
  heads.erase(heads.begin());
}

void Cursor::rewind() {
  position_.read = position_.verified;
  ++position_.failed_readings;
  restart_reading();
}

void Cursor::go_adrift() {
  position_.adrift = true;
  position_.failed_readings = 0;
  restart_reading();
}

void Cursor::restart_reading() {
  handed_out_ = position_.read.size;
  returned_.clear();
  waiting_.clear();
  mismatch_.reset();
}

void Cursor::anchor(const model::TreeHead& head, model::Frontier tree) {
  if (!needs_anchor() || head.size < position_.read.size) return;
  anchor_ = Anchor{.head = head, .tree = std::move(tree)};
  check_heads();
}

std::optional<model::UnverifiedRange> Cursor::take_unverified() { return std::exchange(unverified_, std::nullopt); }

}  // namespace weir::sources::ct
