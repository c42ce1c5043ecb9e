#include "weir/sources/ct/gaps.hpp"

#include <algorithm>

#include "weir/sources/ct/merkle.hpp"

namespace weir::sources::ct {

void Gaps::add(model::UnverifiedRange range, runtime::TimePoint now) {
  ranges_.push_back(std::move(range));
  pause_.reset();
  next_round_ = now + pause_.next();
}

bool Gaps::lacks_first_tree() const { return !ranges_.empty() && is_unknown(ranges_.front().start); }

void Gaps::set_first_tree(model::Frontier tree, runtime::TimePoint now) {
  ranges_.front().start = std::move(tree);
  repair_.reset();
  current_ = 0;
  next_round_ = now;
}

std::size_t Gaps::first_repairable() const { return lacks_first_tree() ? 1 : 0; }

runtime::TimePoint Gaps::due_at() const {
  return repair_ || first_repairable() == ranges_.size() ? runtime::never : next_round_;
}

model::Range Gaps::begin_repair() {
  current_ = std::max(current_, first_repairable());
  repair_ = std::make_shared<Cursor>(Cursor::over(ranges_.at(current_)));
  return ranges_.at(current_).range();
}

std::optional<model::Range> Gaps::conclude_repair(bool give_up, runtime::TimePoint now) {
  if (!repair_) return std::nullopt;
  std::optional<model::Range> verified;
  if (repair_->position().heads.empty()) {
    verified = ranges_.at(current_).range();
    ranges_.erase(ranges_.begin() + static_cast<std::ptrdiff_t>(current_));
  } else if (give_up || repair_->mismatch()) {
    ++current_;
  } else {
    return std::nullopt;
  }
  repair_.reset();
  if (current_ == ranges_.size()) {
    current_ = 0;
    next_round_ = now + pause_.next();
  }
  return verified;
}

}  // namespace weir::sources::ct
