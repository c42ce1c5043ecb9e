#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace weir::app {

/// The line in a file of the state directory. The first to ask makes the directory, and the file from `make`.
[[nodiscard]] std::string read_or_create(const std::filesystem::path& file, std::string (*make)());

/// Makes root the user whose state directory this is, so that `sudo weir` leaves no file that the daemon cannot use.
void become_owner_of(const std::filesystem::path& state_dir);

/// Fit for a secret.
[[nodiscard]] std::string random_hex(std::size_t bytes);

/// The name under which the database knows a state directory.
[[nodiscard]] std::string installation_id(const std::filesystem::path& state_dir);

/// Identifies `file` until the machine restarts. A copy has another identity, on any machine.
[[nodiscard]] std::string get_file_identity(const std::filesystem::path& file);

/// The variable's value, unless it is unset or empty.
[[nodiscard]] std::optional<std::string> from_environment(const char* variable);

[[nodiscard]] std::string host_name();
/// Of the person who runs this command, also through sudo.
[[nodiscard]] std::string user_name();

}  // namespace weir::app
