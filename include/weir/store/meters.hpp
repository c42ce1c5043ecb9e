#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/runtime/meter.hpp"
#include "weir/store/sql.hpp"

/// Each gate's rate slots and quota, by the database's clock. A gate is a source, or one of its servers.
namespace weir::store {

/// No other process can use the gate's meter until the transaction ends.
[[nodiscard]] runtime::Meter lock_meter(Transaction& transaction, const std::string& gate,
                                        const runtime::Allowance& allowance);
void save_meter(Transaction& transaction, const std::string& gate, const runtime::Meter& meter);

/// Forgets what a source has said of its pace, quota and key, and ends its jobs' back-off. What has been spent stays
/// spent.
void lift_holds(Transaction& transaction, const std::string& source);
/// Forgets only that its key was refused, and its jobs' back-off.
void lift_stop(Transaction& transaction, const std::string& source);

/// A gate's jobs and meter.
struct Queue {
  std::string gate;
  std::int64_t jobs = 0;
  /// Of those: the ones that wait for quota or for their answer to exist, and the ones whose last call failed.
  std::int64_t deferred = 0;
  std::int64_t failing = 0;
  std::string last_error;
  std::int64_t expired = 0;
  /// The watched jobs that wait for quota.
  std::int64_t deferred_polls = 0;
  runtime::Meter meter;

  [[nodiscard]] std::string source() const { return gate.substr(0, gate.find(':')); }
  /// Why nothing, or nothing paid, is being called; empty if there is no such reason.
  [[nodiscard]] std::string hold() const;
};

[[nodiscard]] std::vector<Queue> read_queues(Transaction& transaction);

}  // namespace weir::store
