#include <algorithm>
#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/installation.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"
#include "weir/sources/service.hpp"

namespace weir::app {
namespace {

using store::Report;

void tell(const std::string& message) { std::cerr << "weir: " << model::printable(message) << '\n'; }

/// A summary that is one list of names is printed as lines, for other programs. Otherwise fields, and then tables.
void print_summary(const Report& summary) {
  if (summary.size() == 1 && summary.front().is_array()) {
    for (const Report& name : summary.front()) std::cout << model::printable(name.get<std::string>()) << '\n';
    if (summary.front().empty()) tell("nothing was found");
    return;
  }
  const auto is_table = [](const Report& value) {
    return value.is_array() && !value.empty() && value.front().is_object();
  };
  Report fields = Report::object();
  for (const auto& member : summary.items()) {
    if (!is_table(member.value())) fields[member.key()] = member.value() == Report::array() ? "none" : member.value();
  }
  print_fields(std::cout, fields);
  for (const Report& rows : summary) {
    if (!is_table(rows) || !std::ranges::all_of(rows, [&](const Report& row) {
          return row.is_object() && row.size() == rows.front().size();
        }))
      continue;
    std::vector<std::string> columns;
    for (const auto& member : rows.front().items()) columns.push_back(member.key());
    std::cout << '\n';
    print_table(std::cout, rows, columns);
  }
}

std::string describe_origin(const Report& result) {
  const std::string origin = result.at("origin");
  const std::string age = result.at("age_seconds").is_null() ? "" : time_text(result.at("age_seconds"));
  if (origin == "stored") return fmt::format("the stored answer from {} ago", age);
  if (origin != "local") return origin + "'s answer";
  return age.empty() ? "a local answer" : fmt::format("a local answer, from results up to {} old", age);
}

}  // namespace

int look_up(const Config& config, const LookupOptions& options) {
  const operations::Scope scope = scope_of(config);
  const operations::Question question =
      operations::make_question(scope, options.source, fmt::to_string(fmt::join(options.words, " ")), options.kind);
  net::Network network{config.network};
  const std::string installation = installation_id(config.state_dir);
  Storage storage{config};
  const Report result = operations::look_up({.connection = &storage.connection(),
                                             .network = &network,
                                             .services = &scope.services,
                                             .installation = installation,
                                             .host = host_name(),
                                             .note = tell},
                                            question);
  if (result.at("fallback") == true) {
    tell(fmt::format("{} did not answer: {}. The fallback is {}", question.service->name(),
                     result.at("error").get<std::string>(), describe_origin(result)));
  }
  if (!result.at("caveat").is_null()) tell(result.at("caveat"));
  if (options.json) return print_json(result);
  print_summary(result.at("answer"));
  return EXIT_SUCCESS;
}

}  // namespace weir::app
