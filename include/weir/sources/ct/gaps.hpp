#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "weir/runtime/backoff.hpp"
#include "weir/sources/ct/cursor.hpp"

namespace weir::sources::ct {

/// A log's unverified ranges. They are read again one after another, at the start and then ever less often.
class Gaps {
 public:
  explicit Gaps(std::vector<model::UnverifiedRange> ranges) : ranges_{std::move(ranges)} {}

  [[nodiscard]] const std::vector<model::UnverifiedRange>& ranges() const { return ranges_; }
  void add(model::UnverifiedRange range, runtime::TimePoint now);

  /// Reading began without the tree at its first head, and the first gap cannot be repaired until that is known.
  [[nodiscard]] bool lacks_first_tree() const;
  void set_first_tree(model::Frontier tree, runtime::TimePoint now);

  /// When the next repair should begin; never while one is under way.
  [[nodiscard]] runtime::TimePoint due_at() const;
  /// Returns the range that `repair` now reads.
  model::Range begin_repair();
  /// Null unless one is under way.
  [[nodiscard]] const std::shared_ptr<Cursor>& repair() const { return repair_; }
  /// Ends the repair if it has its verdict, or if told to `give_up`. Returns its range if that verified.
  std::optional<model::Range> conclude_repair(bool give_up, runtime::TimePoint now);

 private:
  [[nodiscard]] std::size_t first_repairable() const;

  std::vector<model::UnverifiedRange> ranges_;
  std::shared_ptr<Cursor> repair_;
  /// The range that is being repaired, or is next.
  std::size_t current_ = 0;
  runtime::TimePoint next_round_ = runtime::long_ago;
  runtime::Backoff pause_{std::chrono::minutes{10}, std::chrono::hours{24}};
};

}  // namespace weir::sources::ct
