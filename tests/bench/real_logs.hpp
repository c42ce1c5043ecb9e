#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "sim/ecosystem.hpp"
#include "support/deployment.hpp"

namespace weir::test {

/// The simulator's 90 logs over TLS, watched for 100 brands and 1,000 domains, with a webhook and default settings.
class RealLogs : public Deployment {
 protected:
  RealLogs();

  /// `more` has whole tables.
  void write_config(const std::string& more = "");
  /// Starts a daemon, and waits until it has the head of each log.
  [[nodiscard]] std::unique_ptr<Process> start_at_the_heads();
  /// Lets the logs grow in real time, and calls `each_second` with the time so far until that returns false.
  void play(const std::function<bool(std::chrono::seconds)>& each_second);
  /// Every entry since the start is read and verified, and every watched issuance is stored.
  void expect_nothing_missed();
  /// Of the logs' requests so far.
  [[nodiscard]] double percent_throttled() const;

  sim::Ecosystem ecosystem{sim};
};

/// The length that WEIR_BENCH_MINUTES asks for, if it is set.
[[nodiscard]] std::chrono::seconds bench_length(std::chrono::minutes otherwise);
/// `share` is 0.5 for the median.
[[nodiscard]] double quantile(std::vector<double> values, double share);

}  // namespace weir::test
