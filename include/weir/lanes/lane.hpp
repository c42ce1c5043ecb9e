#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "weir/alerts/target.hpp"
#include "weir/lanes/breaker_keeper.hpp"
#include "weir/lanes/page_tap.hpp"
#include "weir/net/network.hpp"
#include "weir/runtime/topology.hpp"
#include "weir/sources/settings.hpp"
#include "weir/watch/rules.hpp"

namespace weir::lanes {

inline constexpr std::chrono::hours migration_deadline{24};

/// What it points to must outlive the lanes' runs.
struct LaneEnvironment {
  runtime::Context context;
  std::filesystem::path state_dir;
  std::string installation;
  std::string host;
  /// See `store::Heartbeat::directory_id`.
  std::string directory_id;
  store::Endpoint database;
  bool has_private_server = false;
  net::Network* network = nullptr;
  BreakerKeeper* breakers = nullptr;
  Observer* observer = nullptr;
  /// May be null.
  PageTap* tap = nullptr;
  /// With one for each of the targets.
  const sources::Services* services = nullptr;
  std::vector<alerts::Target> targets;
  /// Set for a single pass: how long a source may go without progress.
  std::optional<runtime::Duration> patience;
  /// How long a source may be in trouble before that is a finding, and whether the logs are this daemon's concern.
  runtime::Duration silence_after{};
  bool reads_logs = false;
  const watch::Rules* rules = nullptr;
  /// About the config, for `weir status`.
  std::vector<std::string> warnings;

  /// Migrates the database and applies the config to it. Each lane awaits this before it makes a call or writes a
  /// finding. Throws `store::Incompatible` if the daemon must not run.
  [[nodiscard]] runtime::Task<> prepare(store::Database& pool) const;
};

/// What a daemon runs. `request_stop` drains it; a single pass stops by itself.
class Lane : public runtime::Actor {
 public:
  /// Ends a drain that has run out of time. What was not committed is fetched again at the next start.
  virtual void abandon() = 0;
  [[nodiscard]] virtual bool ready() const = 0;
  [[nodiscard]] virtual std::vector<runtime::Topology> topologies() const = 0;
  /// Once it has finished: what kept it from doing its job.
  [[nodiscard]] virtual const std::vector<std::string>& failures() const = 0;

 protected:
  using Actor::Actor;
};

}  // namespace weir::lanes
