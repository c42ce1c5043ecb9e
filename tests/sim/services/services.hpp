#pragma once

#include "sim/services/ares.hpp"
#include "sim/services/crtsh.hpp"
#include "sim/services/hooks.hpp"
#include "sim/services/itunes.hpp"
#include "sim/services/rdap.hpp"
#include "sim/services/shodan.hpp"
#include "sim/services/virustotal.hpp"

namespace weir::sim {

/// Each is served under its name here, followed by the path of the real service's base.
struct Services {
  Shodan shodan;
  InternetDb internetdb{shodan};
  VirusTotal virustotal;
  Ares ares;
  Itunes itunes;
  Rdap rdap;
  CrtSh crtsh;
  Hooks hooks;

  /// Null for an unknown name.
  [[nodiscard]] Service* find(std::string_view name);
  /// Answers /SERVICE/... and /control/SERVICE, and nothing else. `url` is the simulator's.
  [[nodiscard]] std::optional<Reply> serve(const net::ServerRequest& request, const std::string& url);
};

}  // namespace weir::sim
