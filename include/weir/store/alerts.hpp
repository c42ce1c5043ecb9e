#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weir/model/alert.hpp"
#include "weir/store/reports.hpp"

/// Takes alerts from `write_findings`, which raises them, to their delivery.
namespace weir::store {

struct Subscription {
  std::string target;
  int min_score = 0;
  int digest_score = 0;
};

/// Replaces an installation's. Call it before anything writes a finding.
void subscribe(Transaction& transaction, const std::string& installation,
               const std::vector<Subscription>& subscriptions);

/// The queues in which alerts for `target` wait, most important first. Those for the periodic digest count as
/// `third_party`.
[[nodiscard]] std::vector<model::AlertQueue> list_waiting_queues(Transaction& transaction, const std::string& target);

/// No other process packs alerts until the transaction ends.
[[nodiscard]] model::Backlog lock_backlog(Transaction& transaction, const std::string& target, model::AlertQueue queue);

/// Assigns the highest-scoring alerts to messages. Returns an object with the digest's `id`, the `count` taken, the
/// count for each of their `kinds`, and `alerts`, each with `id`, `raised_at` and `finding`.
[[nodiscard]] Report pack_alerts(Transaction& transaction, const std::string& target, const model::Packing& packing);
/// Removes the retractions whose alerts have left the queue, and returns them as `pack_alerts` would, without `kinds`.
[[nodiscard]] Report take_retractions(Transaction& transaction, const std::string& target,
                                      const model::Packing& packing);
void mark_delivered(Transaction& transaction, const std::string& message);

/// For each target: what waits, and when it last took a message.
[[nodiscard]] Report list_alert_targets(Transaction& transaction);

}  // namespace weir::store
