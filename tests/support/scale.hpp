#pragma once

#include <cstdlib>

namespace weir::test {

/// The size of a fault test: `full` under scripts/faults, and otherwise `quick`.
template <class T>
T scaled(T quick, T full) {
  return std::getenv("WEIR_LONG_FAULTS") != nullptr ? full : quick;  // NOLINT(concurrency-mt-unsafe): never changed
}

/// The sanitizers take memory and descriptors of their own.
#ifdef WEIR_SANITIZED
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

}  // namespace weir::test
