#include "weir/app/access.hpp"

#include <iostream>

#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/installation.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

const char* const origin_file = "http.origin";
const char* const origin_lock = "http.lock";

}  // namespace

std::string api_token(const Config& config) {
  if (config.http.token) return *config.http.token;
  return read_or_create(config.state_dir / "api.token", [] { return random_hex(32); });
}

std::string origin_of(net::Authority address, bool tls) {
  if (address.host == "0.0.0.0") address.host = "127.0.0.1";
  if (address.host == "::") address.host = "::1";
  return (tls ? "https://" : "http://") + address.text();
}

std::string sign_in_link(const std::string& origin, const std::string& token) { return origin + "/#token=" + token; }

PublishedOrigin::PublishedOrigin(const std::filesystem::path& state_dir, const std::string& origin)
    : lock_{state_dir / origin_lock} {
  model::replace_file(state_dir / origin_file, origin);
  lock_.lock_shared();
}

int show_console_link(const Config& config, bool json) {
  const std::string token = api_token(config);
  std::string origin = origin_of(config.http.listen, config.http.tls.has_value());
  if (std::filesystem::exists(config.state_dir) && !store::FileLock{config.state_dir / origin_lock}.try_lock()) {
    origin = model::printable(model::read_file(config.state_dir / origin_file, 1000));
    // Whoever has the port instead would be handed the token.
    if (origin.empty())
      throw std::runtime_error{"the daemon found its address taken, and has no console; set http.listen"};
  } else {
    std::cerr << "weir: no daemon is running on this state_dir; the link works once one is\n";
  }
  if (json) return print_json({{"url", sign_in_link(origin, token)}, {"origin", origin}, {"token", token}});
  std::cout << sign_in_link(origin, token) << '\n';
  return EXIT_SUCCESS;
}

}  // namespace weir::app
