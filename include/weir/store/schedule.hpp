#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "weir/store/jobs.hpp"

/// What keeps the queue moving without a call being made.
namespace weir::store {

/// Replaces an installation's polls, and drops the queued ones that nobody asks for any more. Returns the time.
std::string set_polls(Transaction& transaction, const std::string& installation, const std::vector<model::Job>& polls);
/// Queues some of those that are due, and returns whether there were any. A single pass gives the time of `set_polls`,
/// so that none comes round again.
bool start_due_polls(Transaction& transaction, const std::string& installation, const Value& due_by);

/// Readies the jobs whose back-off or lease has ended, and returns every gate that has a job ready.
[[nodiscard]] std::vector<std::string> ready_gates(Transaction& transaction);

/// Deletes enrichment that has waited for two days, and returns how much of each source's.
[[nodiscard]] std::map<std::string, std::int64_t> expire_jobs(Transaction& transaction);

/// Some of a gate's jobs that are ready, best first. With `kinds`, only of those, and also if they are backing off.
[[nodiscard]] std::vector<HeldJob> peek_jobs(Transaction& transaction, const std::string& gate,
                                             const std::vector<std::string>& kinds = {});

struct Route {
  std::int64_t job = 0;
  std::string gate;
  /// Empty if no server has it.
  std::string base_url;
};

/// Moves jobs that needed a route to their servers' gates, and deletes those that have none.
void assign_routes(Transaction& transaction, const std::vector<Route>& routes);
/// Has the jobs that wait at this source's servers routed afresh, since its config may have changed.
void unroute_jobs(Transaction& transaction, const std::string& source);

}  // namespace weir::store
