#pragma once

#include <string>
#include <string_view>

namespace weir::operations {

/// Trimmed. Throws `std::invalid_argument` unless it can be put to a service.
[[nodiscard]] std::string to_query(std::string_view text);

/// Analysts pass names around defanged, as weir's own alerts do.
[[nodiscard]] std::string refang(std::string_view text);

/// The environment variable for a service's or a target's secret.
[[nodiscard]] std::string variable_for(std::string_view owner, std::string_view key);

}  // namespace weir::operations
