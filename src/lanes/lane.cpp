#include "weir/lanes/lane.hpp"

#include "weir/lanes/herald.hpp"
#include "weir/store/certificate_trust.hpp"
#include "weir/store/heartbeat.hpp"
#include "weir/store/migrations.hpp"
#include "weir/store/retention.hpp"
#include "weir/store/watched_domains.hpp"

namespace weir::lanes {

runtime::Task<> LaneEnvironment::prepare(store::Database& pool) const {
  using store::Transaction;
  co_await pool.transact(store::migrate, migration_deadline);
  co_await pool.transact([this](Transaction& transaction) {
    store::note_presence(transaction, installation);
    // In the breaker keeper's lock order: the breakers, then the heartbeat.
    breakers->inherit(transaction);
    store::claim_installation(
        transaction, {.installation = installation, .host = host, .directory_id = directory_id, .lanes = "{}"});
    store::set_config_warnings(transaction, installation, warnings);
    subscribe(transaction, installation, targets);
  });
  if (!reads_logs && rules->watchlist().items().empty()) co_return;
  const std::vector<std::string> items = rules->watchlist().list_outermost_items();
  co_await pool.transact([&](Transaction& transaction) { store::register_watched_domains(transaction, items); },
                         migration_deadline);
  co_await pool.transact(
      [this](Transaction& transaction) { store::rescore_certificates(transaction, rules->settings().trust); },
      migration_deadline);
}

}  // namespace weir::lanes
