#pragma once

#include <nlohmann/json_fwd.hpp>

#include "support/service_deployment.hpp"

namespace weir::test {

/// One log, with the brand vzorbank and its domain vzorbank.example watched.
class WatchDeployment : public ServiceDeployment {
 protected:
  explicit WatchDeployment(ServerMode server_mode = ServerMode::shared);

  /// `more_watch` goes on from [watch]. `more` has whole tables, in which HOOKS stands for the simulator's receiver.
  void watch(const std::string& more_watch = "", std::map<std::string, std::string> sources = {},
             std::string more = "");
  /// Logs its precertificate and its certificate, and returns its number.
  std::uint64_t issue(sim::Issuance issuance);
  /// Each as "subject score status".
  [[nodiscard]] Strings findings(const std::string& kind);
  /// The output of a command that must succeed.
  [[nodiscard]] nlohmann::json json_of(std::vector<std::string> arguments) const;

  sim::Log& log = sim.add_log("log", LogProtocol::tiled);

 private:
  std::uint64_t issuances_ = 1'000'000;
};

}  // namespace weir::test
