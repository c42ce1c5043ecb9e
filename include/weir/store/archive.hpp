#pragma once

#include <string>
#include <vector>

#include "weir/store/sql.hpp"

namespace weir::store {

/// What this database is known by in exports.
[[nodiscard]] std::string read_identity(Transaction& transaction);

/// Those of the last daemon to start.
[[nodiscard]] std::vector<std::string> read_watched_domains(Transaction& transaction);

/// The names of some certificates, in the order of their hashes, from after `cursor`, which it moves on.
[[nodiscard]] std::vector<std::string> read_stored_names(Transaction& transaction, std::string& cursor);

}  // namespace weir::store
