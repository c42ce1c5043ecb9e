#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "watch_state.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/contacts.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"

namespace weir::app {

int check_config(const Config& config, bool json) {
  require_runnable(config);
  const watch::Rules rules{config.rules};
  auto contacts = nlohmann::ordered_json::array();
  for (const Contact& contact : list_contacts(config))
    contacts.push_back({{"host", contact.host}, {"purpose", contact.purpose}});
  const std::vector<std::string> without_baseline = list_domains_without_baseline(config, rules.watchlist());
  if (json) {
    return print_json(
        {{"valid", true},
         {"domains", rules.watchlist().items().size()},
         {"brands", config.rules.brands.size()},
         {"hosts", config.interests.hosts},
         {"companies", config.interests.companies},
         {"state_dir", config.state_dir.string()},
         {"contacts", contacts},
         {"disclosure", fmt::to_string(fmt::join(describe_disclosures(config), ". "))},
         {"domains_without_baseline", {{"count", without_baseline.size()}, {"domains", without_baseline}}},
         {"warnings", list_warnings(config)}});
  }
  std::cout << fmt::format("The config is valid: {}.\nState{} in {}.\n\n", describe_watch(config),
                           config.database_url ? " is" : " and the private database are",
                           model::printable(config.state_dir.string()));
  print_table(std::cout, contacts, {"host", "purpose"});
  std::cout << fmt::format("\n{}.\n", fmt::join(describe_disclosures(config), ".\n"));
  if (!without_baseline.empty())
    std::cout << '\n' << describe_missing_baselines(without_baseline.size(), without_baseline) << ".\n";
  for (const std::string& warning : list_warnings(config)) std::cerr << "weir: " << warning << '\n';
  return EXIT_SUCCESS;
}

}  // namespace weir::app
