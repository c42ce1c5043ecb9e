#pragma once

#include <chrono>
#include <optional>

namespace weir::model {

/// How long each kind of data is kept.
struct Retention {
  /// Absent for ever.
  using Age = std::optional<std::chrono::seconds>;

  Age archive = std::chrono::days{90};
  Age jobs = std::chrono::days{180};
  Age alerts = std::chrono::days{180};
  Age personal_data = std::chrono::days{365};
  Age findings;
  Age dead_letters;
};

}  // namespace weir::model
