#pragma once

#include <chrono>

#include "support/service_deployment.hpp"

namespace weir::test {

/// CT swings between 50 and 1,000 entries a second, Shodan at 100/min and ARES at 30/min have full queues, VirusTotal
/// hangs, and iTunes is up 73% of the time. The daemon is killed half way. Then all recover, and nothing may be lost.
class MixedLoad : public ServiceDeployment {
 protected:
  struct Figures {
    /// In any simulated minute.
    std::size_t most_at_shodan = 0;
    std::size_t most_at_ares = 0;
    /// Shares of what the ceiling allows.
    double shodan_pace = 0;
    double ares_pace = 0;
    /// The share of the time for which a call to VirusTotal was outstanding.
    double waiting = 0;
    std::uint64_t entries = 0;
  };

  /// Every period, in weir and in the simulator, is divided by `speed`. Checks all that no load on the machine excuses.
  Figures run_for(std::chrono::minutes simulated, int speed);

 private:
  void prepare(std::int64_t minutes, int speed);
  void expect_nothing_lost(const sim::Log& log, std::int64_t minutes);
};

}  // namespace weir::test
