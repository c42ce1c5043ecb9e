#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

namespace weir::runtime {

/// Counts the bytes that work in progress holds, across threads. A budget with a parent is a share of it.
class ByteBudget {
 public:
  explicit ByteBudget(std::size_t limit, std::shared_ptr<ByteBudget> parent = {})
      : limit_{limit}, parent_{std::move(parent)} {}

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] std::size_t get_limit() const { return limit_; }

  [[nodiscard]] bool has_room(std::size_t bytes) const {
    for (const ByteBudget* budget = this; budget != nullptr; budget = budget->parent_.get()) {
      if (budget->used_ + bytes > budget->limit_) return false;
    }
    return true;
  }

 private:
  friend class ByteClaim;

  std::size_t limit_;
  std::shared_ptr<ByteBudget> parent_;
  std::atomic<std::size_t> used_ = 0;
};

/// Holds bytes of a budget until it is destroyed. It never refuses: ask `has_room` before starting new work.
class ByteClaim {
 public:
  ByteClaim() = default;
  ByteClaim(std::shared_ptr<ByteBudget> budget, std::size_t bytes) : budget_{std::move(budget)} { resize(bytes); }
  ByteClaim(ByteClaim&& other) noexcept : budget_{std::move(other.budget_)}, bytes_{std::exchange(other.bytes_, 0)} {}
  ByteClaim& operator=(ByteClaim&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~ByteClaim() { resize(0); }

  void resize(std::size_t bytes) {
    for (ByteBudget* budget = budget_.get(); budget != nullptr; budget = budget->parent_.get()) {
      budget->used_ += bytes - bytes_;  // wraps around to subtract
    }
    bytes_ = bytes;
  }

 private:
  std::shared_ptr<ByteBudget> budget_;
  std::size_t bytes_ = 0;
};

}  // namespace weir::runtime
