#include <fmt/format.h>

#include "weir/alerts/messages.hpp"
#include "weir/app/alert_services.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/table.hpp"
#include "weir/lanes/alert_service.hpp"
#include "weir/lanes/service_client.hpp"
#include "weir/model/alert.hpp"
#include "weir/model/json.hpp"

namespace weir::app {

int test_alerts(const Config& config, const std::string& only, bool json) {
  if (config.alerts.empty()) throw UsageError{"there is no target; add an [[alerts]] table to the config"};
  const sources::Services services = make_alert_services(config);
  net::Network network{config.network};
  store::Report results = store::Report::array();
  bool all_delivered = true;
  for (std::size_t i = 0; i < services.size(); ++i) {
    const alerts::Target& target = config.alerts[i].target;
    if (!only.empty() && target.name != only && target.name.substr(model::alert_prefix.size()) != only) continue;
    const sources::Verdict verdict =
        lanes::call_and_wait(network, *services[i], lanes::job_for(target, alerts::sample_message())).verdict;
    const bool delivered = verdict.has_value();
    all_delivered = all_delivered && delivered;
    results.push_back(
        {{"target", target.name}, {"delivered", delivered}, {"error", model::or_null(get_error_text(verdict))}});
  }
  if (results.empty()) throw UsageError{fmt::format("no target is named {}; weir check lists them", only)};
  print_list(results, json, {"target", "delivered", "error"}, "");
  return all_delivered ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace weir::app
