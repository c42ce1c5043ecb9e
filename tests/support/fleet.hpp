#pragma once

#include <chrono>

#include "support/service_deployment.hpp"

namespace weir::test {

/// Three daemons on one database read nine growing logs and work off two queues, through kills, freezes and joins.
class Fleet : public ServiceDeployment {
 protected:
  enum class Leases : bool {
    /// The test ends a victim's lease at once, instead of waiting for it.
    cut_short,
    run_out
  };

  struct Figures {
    /// The longest that it took until the logs were shared evenly.
    std::chrono::duration<double> after_join{};
    std::chrono::duration<double> after_loss{};
    std::uint64_t entries = 0;
    std::size_t calls = 0;
    std::size_t most_in_a_window = 0;
  };

  /// Each round has a kill, a join and a freeze. Checks all that no load on the machine excuses.
  Figures run_rounds(int rounds, Leases leases);

 private:
  void join(std::size_t daemon);
  void end_lease(std::size_t daemon, Leases leases);
  void await_even_shares(std::int64_t daemons, std::chrono::duration<double>& longest);

  std::array<std::unique_ptr<Process>, 3> daemons_;
};

}  // namespace weir::test
