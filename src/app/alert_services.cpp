#include "weir/app/alert_services.hpp"

#include "weir/app/installation.hpp"
#include "weir/lanes/alert_service.hpp"
#include "weir/model/bytes.hpp"

namespace weir::app {
namespace {

std::string make_secret() { return "whsec_" + model::to_base64(model::from_hex(random_hex(32))); }

}  // namespace

std::filesystem::path default_secret_file(const Config& config) { return config.state_dir / "webhook.secret"; }

sources::Services make_alert_services(const Config& config) {
  sources::Services services;
  for (auto [target, profile] : config.alerts) {
    if (target.kind == alerts::Kind::webhook && target.secret.empty()) {
      target.secret = alerts::signing_key(read_or_create(default_secret_file(config), make_secret));
    }
    services.push_back(lanes::make_alert_service(std::move(target), std::move(profile)));
  }
  return services;
}

}  // namespace weir::app
