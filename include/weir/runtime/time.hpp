#pragma once

#include <chrono>

namespace weir::runtime {

using Duration = std::chrono::steady_clock::duration;
using TimePoint = std::chrono::steady_clock::time_point;

inline constexpr TimePoint never = TimePoint::max();
inline constexpr TimePoint long_ago = TimePoint::min();

}  // namespace weir::runtime
