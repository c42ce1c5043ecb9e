#include "support/watch_deployment.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace weir::test {

WatchDeployment::WatchDeployment(ServerMode server_mode) : ServiceDeployment{server_mode} {
  log.grow(2);
  watch();
}

void WatchDeployment::watch(const std::string& more_watch, std::map<std::string, std::string> sources,
                            std::string more) {
  sources.try_emplace("ct");
  boost::replace_all(more, "HOOKS", sim.url() + "/hooks");
  serve("domains = ['.vzorbank.example']\nbrands = ['vzorbank']\n" + more_watch, sources, more);
}

std::uint64_t WatchDeployment::issue(sim::Issuance issuance) {
  issuance.number = ++issuances_;
  for (const bool precertificate : {true, false}) log.add(issuance, precertificate);
  return issuance.number;
}

Strings WatchDeployment::findings(const std::string& kind) {
  return db.column(
      fmt::format("SELECT format('%s %s %s', subject, score, status) FROM weir.findings WHERE kind = '{}'", kind));
}

nlohmann::json WatchDeployment::json_of(std::vector<std::string> arguments) const {
  arguments.emplace_back("--json");
  const Finished result = weir(std::move(arguments));
  EXPECT_EQ(result.status, 0) << result.err;
  return nlohmann::json::parse(result.out);
}

}  // namespace weir::test
