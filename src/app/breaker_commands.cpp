#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/output.hpp"
#include "weir/model/text.hpp"

namespace weir::app {

int list_breakers(const Config& config, bool json) {
  return print_list(Storage{config}.report(store::list_breakers), json, breaker_columns(),
                    "No source has been called yet.");
}

int command_breaker(const Config& config, store::BreakerCommand command, const std::string& written, bool json) {
  const store::Report done =
      operations::command_breaker(Storage{config}.connection(), scope_of(config), command, written);
  std::cout << (json ? model::to_json_line(done)
                     : fmt::format("{} is {}.", model::printable(done.at("source").get<std::string>()),
                                   done.at("result").get<std::string>()))
            << '\n';
  if (command == store::BreakerCommand::enable && done.at("was_disabled") == false && done.at("source") != "ct") {
    std::cerr << "weir: it was not disabled itself; to close a breaker that failures have opened, use reset\n";
  }
  for (const std::string host : done.at("unconfirmed_hosts")) {
    std::cerr << fmt::format("weir: the daemon on {} has not answered; it will obey when it does\n",
                             model::printable(host));
  }
  return EXIT_SUCCESS;
}

}  // namespace weir::app
