#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "weir/model/ct.hpp"
#include "weir/runtime/time.hpp"

namespace weir::sources::ct {

/// Logs sign new heads even when idle. A cache that serves one valid head for ever would hide all that follows it.
class Freshness {
 public:
  /// `date` is in seconds since 1970.
  void observe(const model::LogInfo& log, const model::TreeHead& head, std::int64_t date, runtime::TimePoint now);
  /// Empty unless the newest head is too old, and has stayed the same for a while.
  [[nodiscard]] const std::string& concern() const { return concern_; }

 private:
  std::optional<model::TreeHead> newest_;
  runtime::TimePoint renewed_at_;
  std::string concern_;
};

}  // namespace weir::sources::ct
