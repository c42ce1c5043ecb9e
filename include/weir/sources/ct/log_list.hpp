#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weir/model/ct.hpp"

namespace weir::sources::ct {

inline constexpr std::size_t max_log_list_size = std::size_t{4} * 1000 * 1000;

struct LogList {
  /// Those that are qualified, usable or readonly, or that have no state.
  std::vector<model::LogInfo> logs;
  /// Why each log that should be followed cannot be.
  std::vector<std::string> problems;
  /// Those that are retired or rejected. One that weir was following is still read up to its final head.
  std::vector<model::LogInfo> retired_logs;

  [[nodiscard]] std::vector<model::LogInfo> get_readable_logs() const {
    std::vector<model::LogInfo> readable = logs;
    readable.append_range(retired_logs);
    return readable;
  }
};

/// Reads a v3 log list. Throws `Malformed` if it is not one, or names no log to follow.
[[nodiscard]] LogList parse_log_list(std::string_view text);

}  // namespace weir::sources::ct
