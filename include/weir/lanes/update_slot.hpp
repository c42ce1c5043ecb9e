#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "weir/model/ct.hpp"

namespace weir::lanes {

/// Carries a reader's newest state to the lane, which commits all logs at once. States replace one another; doubts
/// and misbehaviour add up until they are committed. Safe to use from any thread.
class UpdateSlot {
 public:
  struct Snapshot {
    model::LogUpdate update;
    std::uint64_t version = 0;
  };

  void put(model::LogUpdate update);

  /// Nothing if all is committed.
  [[nodiscard]] std::optional<Snapshot> pending() const;
  void confirm(const Snapshot& committed);
  [[nodiscard]] bool clean() const;

 private:
  mutable std::mutex mutex_;
  Snapshot newest_;
  std::uint64_t committed_ = 0;
};

}  // namespace weir::lanes
