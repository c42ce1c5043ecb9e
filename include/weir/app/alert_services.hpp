#pragma once

#include <filesystem>

#include "weir/app/config.hpp"

namespace weir::app {

/// Holds the secret that signs for a webhook that has none of its own.
[[nodiscard]] std::filesystem::path default_secret_file(const Config& config);
/// One for each target, in order. It makes that file if it is needed.
[[nodiscard]] sources::Services make_alert_services(const Config& config);

}  // namespace weir::app
