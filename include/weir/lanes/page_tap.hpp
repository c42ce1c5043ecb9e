#pragma once

#include <cstdint>

#include "weir/model/ct.hpp"
#include "weir/sources/ct/leaf.hpp"

namespace weir::lanes {

/// Sees the entries that the CT lane reads, before they are verified. It is called from any thread, and must not wait.
class PageTap {
 public:
  virtual ~PageTap() = default;

  /// Only pages that are fetched while this holds are offered.
  [[nodiscard]] virtual bool listening() const = 0;
  /// The leaves have their extras.
  virtual void offer(const model::LogInfo& log, std::uint64_t first_index, sources::ct::Leaves leaves) = 0;
};

}  // namespace weir::lanes
