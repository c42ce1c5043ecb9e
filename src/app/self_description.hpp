#pragma once

#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's name
class App;
}

/// Made from the command line's own definition, so that neither can fall behind it.
namespace weir::app {

/// The man page.
int print_manual(const CLI::App& app);
/// Each command or option that may follow these words, on a line of its own. Nothing if a value must follow.
int print_completions(const CLI::App& app, const std::vector<std::string>& words);

}  // namespace weir::app
