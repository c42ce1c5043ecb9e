#pragma once

#include <string>
#include <string_view>

namespace weir::model {

inline constexpr std::string_view log_prefix = "ct:";

/// What a log is called among the sources: in breakers, metrics and dead letters.
[[nodiscard]] inline std::string log_source(std::string_view log_name) {
  return std::string{log_prefix}.append(log_name);
}

}  // namespace weir::model
