#include "weir/store/heartbeat.hpp"

#include <format>

#include "weir/store/migrations.hpp"

namespace weir::store {

void write_heartbeat(Transaction& transaction, const Heartbeat& heartbeat) {
  transaction.query(R"(
    INSERT INTO weir.heartbeats AS h (installation, host, directory_id, obeyed, lanes) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (installation) DO UPDATE SET seen_at = now(), host = $2, directory_id = $3, obeyed = $4, lanes = $5
    WHERE h.directory_id IN ($3, '') OR h.seen_at NOT BETWEEN now() - interval '5s' AND now() + interval '1 min')",
                    heartbeat.installation, heartbeat.host, heartbeat.directory_id, heartbeat.obeyed, heartbeat.lanes);
}

void claim_installation(Transaction& transaction, const Heartbeat& heartbeat) {
  write_heartbeat(transaction, heartbeat);
  const Rows copies =
      transaction.query("SELECT host FROM weir.heartbeats WHERE installation = $1 AND directory_id <> $2",
                        heartbeat.installation, heartbeat.directory_id);
  if (copies.empty()) return;
  throw Incompatible{std::format(
      "a daemon on {} is running with a copy of this state_dir; delete the file \"installation\" in this one, so that "
      "the two share the work",
      copies.front().text(0))};
}

void erase_heartbeat(Transaction& transaction, const std::string& installation, const std::string& directory_id) {
  transaction.query("DELETE FROM weir.heartbeats WHERE installation = $1 AND directory_id = $2", installation,
                    directory_id);
}

}  // namespace weir::store
