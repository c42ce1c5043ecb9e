#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/deployment.hpp"

namespace weir::test {

using Strings = std::set<std::string>;

/// A deployment whose simulated services have no limits until a test sets them.
class ServiceDeployment : public Deployment {
 protected:
  explicit ServiceDeployment(ServerMode server_mode = ServerMode::shared);

  /// `watch` is the [watch] table. Each source gets its URL and key, the given keys, and no rate ceiling to speak of
  /// unless those set one. `more` follows them.
  void serve(const std::string& watch, const std::map<std::string, std::string>& sources, const std::string& more = "");

  /// Makes every poll due, and runs a single pass that must succeed.
  void poll();
  /// Each as "kind subject score: reasons". It then deletes them.
  [[nodiscard]] Strings take_findings();
  /// Those that have not ended, each as "from to".
  [[nodiscard]] Strings edges(const std::string& relation);
  [[nodiscard]] std::int64_t rows(const std::string& table) { return db.number("SELECT count(*) FROM weir." + table); }
  /// Queues look-ups, as findings with these scores would.
  void enqueue(const std::string& source, const std::string& kind, const std::map<std::string, int>& subjects,
               bool paid = false);

  sim::Services& services = sim.services();
};

[[nodiscard]] std::size_t calls_over_limit(const sim::Service& service);

}  // namespace weir::test
