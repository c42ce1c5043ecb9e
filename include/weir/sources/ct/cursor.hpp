#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "weir/model/ct.hpp"

namespace weir::sources::ct {

/// Hands out a log's entries to be read in any order, takes their hashes back, and moves over the unbroken prefix,
/// checking it against each signed head on the way.
class Cursor {
 public:
  explicit Cursor(model::LogPosition position);
  /// Starts after the entries that `head` covers. It is adrift until it has an anchor there.
  [[nodiscard]] static Cursor at_head(const model::TreeHead& head);
  /// Reads a range once more, to see whether it verifies now.
  [[nodiscard]] static Cursor over(const model::UnverifiedRange& range);

  /// Returns false for a head that contradicts one already known. A smaller head is otherwise ignored.
  [[nodiscard]] bool add_head(const model::TreeHead& head);
  [[nodiscard]] model::TreeHead largest_head() const;
  [[nodiscard]] std::uint64_t tree_size() const;
  /// Reads nothing past this head.
  void stop_at(std::uint64_t size) { stop_ = size; }
  /// Call it once another cursor has read and verified every entry before `first_index`.
  void extend_to_start() { position_.first_index = 0; }
  /// Where reading ends for now.
  [[nodiscard]] std::uint64_t goal() const;

  /// The earliest entries that nobody is reading, up to the next multiple of `page_size`.
  [[nodiscard]] std::optional<model::Range> next(std::uint64_t page_size) const;
  /// Marks what `next` returned as being read.
  void take(model::Range range);
  /// Undoes `take`, for the whole range or its tail.
  void give_back(model::Range range);
  /// Says that the entries from `begin` on are durable.
  void complete(std::uint64_t begin, std::vector<model::Hash> leaf_hashes);

  /// The head that the entries did not hash to. The cursor then waits for `rewind` or `go_adrift`.
  [[nodiscard]] const std::optional<model::TreeHead>& mismatch() const { return mismatch_; }
  /// Goes back to the last verified size. Nothing may be out for reading.
  void rewind();
  /// Gives the mismatched range up, and reads on from its end, without verifying until `anchor` has taken effect.
  /// Nothing may be out for reading.
  void go_adrift();
  [[nodiscard]] bool needs_anchor() const { return position_.adrift && !anchor_; }
  /// Gives the true tree at a head. Ignored if the cursor has passed that head.
  void anchor(const model::TreeHead& head, model::Frontier tree);
  /// The range that was given up, once its end is known.
  [[nodiscard]] std::optional<model::UnverifiedRange> take_unverified();

  [[nodiscard]] const model::LogPosition& position() const { return position_; }
  /// Pages that are complete, but wait for an earlier one.
  [[nodiscard]] std::size_t pages_waiting() const { return waiting_.size(); }

 private:
  struct Anchor {
    model::TreeHead head;
    model::Frontier tree;
  };

  void restart_reading();
  void advance();
  void check_heads();
  void thin_heads();

  model::LogPosition position_;
  std::uint64_t stop_ = UINT64_MAX;
  /// Everything from here on is still to be handed out, and so are the `returned_` ranges, by their beginnings.
  std::uint64_t handed_out_;
  std::map<std::uint64_t, std::uint64_t> returned_;
  std::map<std::uint64_t, std::vector<model::Hash>> waiting_;
  std::optional<model::TreeHead> mismatch_;
  std::optional<Anchor> anchor_;
  std::optional<model::UnverifiedRange> unverified_;
};

}  // namespace weir::sources::ct
