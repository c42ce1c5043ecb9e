#pragma once

#include <map>
#include <string>
#include <vector>

#include "weir/model/finding.hpp"
#include "weir/runtime/time.hpp"
#include "weir/store/sql.hpp"

namespace weir::store {

/// Notes these sources' troubles and, `with_logs`, those of the logs. One that has lasted for `patience` becomes a
/// finding, once, and is returned. Call it every few seconds: after a minute's pause, each starts over.
[[nodiscard]] std::vector<model::Finding> track_silence(Transaction& transaction, const std::string& installation,
                                                        const std::map<std::string, std::string>& troubles,
                                                        bool with_logs, runtime::Duration patience);

}  // namespace weir::store
