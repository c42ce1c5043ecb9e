#pragma once

#include <optional>

#include "weir/net/http.hpp"

namespace weir::web {

/// The console's files are built into the program. They hold no data, so they need no token.
[[nodiscard]] std::optional<net::Response> find_console_file(const net::ServerRequest& request);

/// Adds the headers by which a browser runs only the console's own code, and keeps other sites out.
void confine_browser(net::Response& response);

}  // namespace weir::web
