#pragma once

#include <vector>

#include "weir/alerts/target.hpp"
#include "weir/store/sql.hpp"

namespace weir::lanes {

/// From this transaction on, findings raise alerts for these targets.
void subscribe(store::Transaction& transaction, const std::string& installation,
               const std::vector<alerts::Target>& targets);

/// Queues the messages that are due for a target, and returns whether there were any. With `hurry`, no urgent alert
/// waits for a digest to fill.
bool queue_messages(store::Transaction& transaction, const alerts::Target& target, bool hurry);

}  // namespace weir::lanes
