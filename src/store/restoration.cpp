#include "weir/store/restoration.hpp"

#include "weir/store/migrations.hpp"

namespace weir::store {

void clear_for_restore(Transaction& transaction) {
  migrate(transaction);
  if (!transaction
           .query(R"(
        SELECT FROM weir.running_daemons UNION ALL SELECT FROM weir.ct_logs UNION ALL SELECT FROM weir.findings
        UNION ALL SELECT FROM weir.entities UNION ALL SELECT FROM weir.dead_letters LIMIT 1)")
           .empty()) {
    throw std::runtime_error{
        "this database is in use or holds data, and was left alone; restore into a new database or state_dir"};
  }
  transaction.query("DROP SCHEMA weir CASCADE");
}

void resume_after_restore(Transaction& transaction) {
  if (transaction.query("SELECT FROM pg_namespace WHERE nspname = 'weir'").empty())
    throw std::runtime_error{"that was not a backup of weir"};
  migrate(transaction);
  // Transaction ids from another server would make the event stream repeat those findings some day.
  transaction.query(R"(
    SET LOCAL statement_timeout = 0;
    DELETE FROM weir.daemons;
    DELETE FROM weir.heartbeats;
    DELETE FROM weir.polls;
    UPDATE weir.jobs SET holder = NULL, due_at = NULL WHERE holder IS NOT NULL;
    UPDATE weir.findings SET changed_in = pg_current_xact_id();
    ANALYZE weir.certificates, weir.certificate_names, weir.ct_sightings, weir.findings, weir.entities, weir.edges)");
}

}  // namespace weir::store
