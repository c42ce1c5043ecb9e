#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

namespace weir::store {

/// Arguments or an environment as `exec` takes them, with a null at the end. They point into `texts`.
[[nodiscard]] std::vector<char*> pointers_to(std::vector<std::string>& texts);

/// Waits for the child to end.
[[nodiscard]] bool succeeded(pid_t child);

}  // namespace weir::store
