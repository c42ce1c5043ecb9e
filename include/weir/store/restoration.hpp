#pragma once

#include "weir/store/sql.hpp"

namespace weir::store {

/// Drops a schema that has never been used. Throws `std::runtime_error` if it holds anything, or a daemon runs on it.
void clear_for_restore(Transaction& transaction);

/// Migrates what was restored, and frees the logs, polls and jobs of the daemons that were running at the time.
void resume_after_restore(Transaction& transaction);

}  // namespace weir::store
