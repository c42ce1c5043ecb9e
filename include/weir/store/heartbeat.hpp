#pragma once

#include <cstdint>
#include <string>

#include "weir/store/sql.hpp"

namespace weir::store {

/// What a running daemon says of itself, twice a second.
struct Heartbeat {
  std::string installation;
  std::string host;
  /// Differs between copies of a state directory, which share `installation`.
  std::string directory_id;
  /// The newest breaker order that it has carried out.
  std::int64_t obeyed = 0;
  /// A JSON object with each lane's state.
  std::string lanes;
};

/// Writes nothing while a daemon on another copy of the state directory is running.
void write_heartbeat(Transaction& transaction, const Heartbeat& heartbeat);
/// Makes the installation this state directory's. Throws `Incompatible` if a daemon is running on a copy of it.
void claim_installation(Transaction& transaction, const Heartbeat& heartbeat);
void erase_heartbeat(Transaction& transaction, const std::string& installation, const std::string& directory_id);

}  // namespace weir::store
