#include <ctime>

#include <nlohmann/json.hpp>

#include "weir/operations/operations.hpp"

namespace weir::operations {

Report show_coverage(Transaction& transaction, const store::Period& period) {
  if (period.since && period.until && period.since >= period.until) throw UsageError{"since must be before until"};
  if (period.since > std::time(nullptr)) throw UsageError{"since is in the future"};
  return store::read_coverage(transaction, period);
}

}  // namespace weir::operations
