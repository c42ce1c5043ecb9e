#include "weir/store/ct_shares.hpp"

#include "first_column.hpp"
#include "weir/model/shares.hpp"

namespace weir::store {

void offer_to_read(Transaction& transaction, Membership member, const LogOffer& offer) {
  transaction.query("UPDATE weir.daemons SET offers = $2, failing_logs = $3 WHERE id = $1", member.daemon, offer.logs,
                    offer.failing_logs);
}

std::set<std::string> read_share(Transaction& transaction, Membership member) {
  std::map<std::string, model::LogClaim> claims;
  // Until a log has given its first head, a second reader counts as a gap. One that never does may move in the end.
  for (const Row& row : transaction.query(R"(
         WITH live AS (SELECT id, offers, failing_logs FROM weir.daemons WHERE expires_at > clock_timestamp())
         SELECT log_id, offer.id, coalesce(holder.id, 0),
                started OR from_beginning OR listed_at < now() - interval '15s', log_id = ANY(offer.failing_logs)
         FROM (SELECT id, failing_logs, unnest(offers) AS log_id FROM live) offer JOIN weir.ct_logs l USING (log_id)
         JOIN weir.ct_leases ON log = l.id LEFT JOIN live holder ON holder.id = daemon
         WHERE listed OR draining)")) {
    model::LogClaim& claim = claims[row.text(0)];
    claim.willing.insert(row.number(1));
    if (row.flag(4)) claim.failing.insert(row.number(1));
    claim.holder = row.number(2);
    claim.movable = row.flag(3);
  }
  std::set<std::string> share;
  for (const auto& [log, reader] : model::share_out(std::move(claims))) {
    if (reader == member.daemon) share.insert(log);
  }
  return share;
}

std::vector<std::string> end_expired_logs(Transaction& transaction, Membership member) {
  return first_column(transaction.query(R"(
    WITH ending AS (
      UPDATE weir.ct_logs SET ended = true, listed = false, error = NULL
      WHERE listed AND expires_at < now() AND error IS NOT NULL
        AND failing_since < now() - CASE WHEN next_index < tree_size THEN interval '7 days' ELSE interval '4 min' END
        AND EXISTS (SELECT FROM weir.ct_logs WHERE error IS NULL AND last_head_at > now() - interval '1 min')
        AND id IN (SELECT log FROM weir.ct_leases WHERE daemon = $1)
      RETURNING log_id)
    TABLE ending UNION ALL SELECT log_id FROM weir.ct_logs WHERE ended)",
                                        member.daemon));
}

}  // namespace weir::store
