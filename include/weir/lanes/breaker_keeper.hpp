#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "weir/lanes/observer.hpp"
#include "weir/runtime/actor.hpp"
#include "weir/runtime/circuits.hpp"
#include "weir/store/breakers.hpp"
#include "weir/store/database.hpp"
#include "weir/store/reports.hpp"

namespace weir::lanes {

/// Holds a daemon's circuits. Beside the calls, and never in their way, it writes their states and the daemon's
/// heartbeat to the database, and applies operators' orders. All that is public may be called from any thread.
class BreakerKeeper final : public runtime::Actor {
 public:
  BreakerKeeper(const runtime::Context& context, const store::Endpoint& database, std::string installation,
                std::string host, std::string directory_id, Observer& observer);

  /// Reads what this installation's last run left, once. Call it, on a migrated database, before `circuit_for`.
  void inherit(store::Transaction& transaction);

  /// The same circuit each time, so that it outlives its users. Call `wake` after recording a failure.
  [[nodiscard]] std::shared_ptr<runtime::Circuit> circuit_for(const std::string& source,
                                                              const runtime::BreakerPolicy& policy);
  /// For a circuit that nothing uses any more. The next `circuit_for` goes on from its state, under any policy.
  void retire(const std::string& source);
  [[nodiscard]] const runtime::Circuits& circuits() const { return circuits_; }

  /// For when all lanes have finished, and others will take their place.
  void retire_all();

  /// For the next heartbeat.
  void report_lane(const std::string& lane, const store::Report& state);

  /// Cuts the write in progress, and the last one.
  void abandon() { database_.shut_down(); }

 private:
  struct Kept {
    std::optional<store::StoredBreaker> written;
    std::int64_t last_reset = 0;
    /// Set while its circuit is retired.
    std::optional<runtime::CircuitStatus> parting;
  };

  runtime::Task<> run() override;
  runtime::Task<> synchronise(bool last);
  void obey(const store::BreakerOrders& orders, const std::vector<store::StoredBreaker>& offered);
  [[nodiscard]] std::string lane_reports();
  [[nodiscard]] std::vector<store::StoredBreaker> changes();

  store::Database database_;
  std::string installation_;
  std::string host_;
  std::string directory_id_;
  Observer& observer_;
  runtime::Circuits circuits_;
  bool failing_ = false;

  std::mutex mutex_;
  /// Absent until `inherit`.
  std::optional<store::BreakerOrders> orders_;
  std::map<std::string, Kept> kept_;
  std::map<std::string, std::string> lanes_;
};

}  // namespace weir::lanes
