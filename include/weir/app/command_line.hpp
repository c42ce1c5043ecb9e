#pragma once

namespace weir::app {

inline constexpr int usage_status = 2;

/// Runs the command that the arguments name, and returns its exit status.
int run_command_line(int count, char** arguments);

}  // namespace weir::app
