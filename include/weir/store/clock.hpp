#pragma once

#include <chrono>

#include "weir/store/sql.hpp"

namespace weir::store {

/// If the database's clock has been set back since the last call, moves the stored deadlines back by as much, and
/// returns the step. Otherwise returns zero. Call it about once a second.
std::chrono::seconds compensate_clock_step(Transaction& transaction);

}  // namespace weir::store
