#pragma once

#include <cstdint>
#include <string>

/// How values are written wherever weir shows them.
namespace weir::model {

/// Such as "2027-01-31T14:00:00Z", from seconds since 1970.
[[nodiscard]] std::string iso_time(std::int64_t seconds);

}  // namespace weir::model
