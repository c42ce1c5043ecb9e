#include "self_description.hpp"

#include <iostream>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "weir/app/config.hpp"

namespace weir::app {
namespace {

const char* const closing_sections = R"(.SH SIGNALS
SIGHUP reloads the config. SIGTERM and SIGINT stop the daemon, once it has written out the work in hand.
.SH EXIT STATUS
0 for success, 1 for a failure at run time, and 2 for a wrong call or config.
.SH FILES
.TP
.I /etc/weir/weir.toml
The system's config.
.TP
.I /etc/weir/credentials/
One file for each secret, such as shodan_api_key or database_url.
.TP
.I /var/lib/weir/
The system's state, and its private database.
.SH SEE ALSO
The manual in /usr/share/doc/weir, beginning with operations.md.
)";

std::vector<const CLI::App*> commands_of(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::string roff(const std::string& text) { return "\\&" + boost::replace_all_copy(text, "-", "\\-"); }

/// Those that `root` has too are described there.
void print_options(const CLI::App& command, const CLI::App& root) {
  for (const CLI::Option* option : command.get_options()) {
    if (&command != &root && root.get_option_no_throw(option->get_name()) != nullptr) continue;
    const std::string value = option->nonpositional() && option->get_expected_min() > 0 ? option->get_type_name() : "";
    std::cout << fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(option->get_name()),
                             roff(value.substr(0, value.find_last_not_of(':') + 1)), roff(option->get_description()));
  }
}

}  // namespace

int print_manual(const CLI::App& app) {
  std::cout << fmt::format(R"(.TH WEIR 1 "" "weir {}"
.SH NAME
weir \- watch Certificate Transparency and other public sources
.SH SYNOPSIS
.B weir
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
{}
.SH OPTIONS
)",
                           version(), roff(app.get_description()));
  print_options(app, app);
  std::cout << ".SH COMMANDS\n";
  for (const CLI::App* group : commands_of(app)) {
    const std::vector<const CLI::App*> verbs = commands_of(*group);
    for (const CLI::App* command : verbs.empty() ? std::vector{group} : verbs) {
      std::cout << fmt::format(".SS weir {}{}\n{}\n", verbs.empty() ? "" : group->get_name() + ' ', command->get_name(),
                               roff(command->get_description()));
      print_options(*command, app);
    }
  }
  std::cout << closing_sections;
  return EXIT_SUCCESS;
}

int print_completions(const CLI::App& app, const std::vector<std::string>& words) {
  const CLI::App* command = &app;
  for (const std::string& word : words) {
    const std::vector<const CLI::App*> next = commands_of(*command);
    const auto named = std::ranges::find(next, word, &CLI::App::get_name);
    if (named != next.end()) command = *named;
  }
  const CLI::Option* last = words.empty() ? nullptr : command->get_option_no_throw(words.back());
  if (last != nullptr && last->nonpositional() && last->get_expected_min() > 0) return EXIT_SUCCESS;
  for (const CLI::App* next : commands_of(*command)) std::cout << next->get_name() << '\n';
  for (const CLI::Option* option : command->get_options()) {
    if (option->nonpositional()) std::cout << option->get_name() << '\n';
  }
  return EXIT_SUCCESS;
}

}  // namespace weir::app
