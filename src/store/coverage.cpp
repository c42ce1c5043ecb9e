#include "select.hpp"

namespace weir::store {

Report read_coverage(Transaction& transaction, const Period& period) {
  // What a log took in during the period lies between its last head before that and its first head after.
  const char* const ranges = R"(
    WITH period AS (
      SELECT coalesce(to_timestamp($1::int8), '-infinity') AS since,
             coalesce(to_timestamp($2::int8), 'infinity') AS until),
    bounds AS (
      SELECT l.*, period.*,
             EXISTS (SELECT FROM weir.breaker_orders WHERE disabled AND source IN ('ct', 'ct:' || name)) AS is_disabled,
             coalesce((SELECT max(h.tree_size) FROM weir.ct_heads h WHERE log = id AND seen_at <= since),
                      CASE WHEN history_size IS NULL THEN first_index ELSE 0 END) AS low,
             coalesce((SELECT min(h.tree_size) FROM weir.ct_heads h WHERE log = id AND seen_at >= until),
                      tree_size) AS high
      FROM weir.ct_logs l, period),
    matching AS (
      SELECT *, lead(from_index) OVER (PARTITION BY log ORDER BY from_index) AS to_index FROM weir.ct_matching),
    missing AS (
      SELECT id, kind, greatest(begin_index, low) AS begin_index, least(end_index, high) AS end_index,
             NULL::timestamptz AS since, NULL::timestamptz AS until
      FROM bounds, LATERAL (
        SELECT 'unverified', begin_index, end_index FROM weir.ct_unverified WHERE log = id UNION ALL
        SELECT 'unverified', greatest(matched_size, first_index), next_index UNION ALL
        SELECT 'earlier rules', from_index, coalesce(to_index, next_index) FROM matching
        WHERE log = id AND watchlist IN (SELECT w.id FROM weir.watchlists w WHERE is_narrower) UNION ALL
        SELECT 'dead letter', entry_index, entry_index + 1 FROM weir.dead_letters WHERE log = bounds.id UNION ALL
        SELECT 'not archived', begin_index, coalesce(end_index, tree_size) FROM weir.ct_gaps
        WHERE log = id AND kind = 'not archived' UNION ALL
        SELECT 'unverified', 0, history_size WHERE history_size IS NOT NULL UNION ALL
        SELECT 'unread', history_size, first_index WHERE history_size IS NOT NULL UNION ALL
        SELECT 'unread', next_index, tree_size) g (kind, begin_index, end_index)
      WHERE greatest(begin_index, low) < least(end_index, high)
      UNION ALL
      SELECT id, kind, NULL, NULL, greatest(g.since, b.since), nullif(least(g.until, b.until), 'infinity')
      FROM bounds b, LATERAL (
        SELECT 'before the start', b.since, listed_at WHERE NOT from_beginning AND isfinite(b.since) UNION ALL
        SELECT 'unreached', listed_at,
               coalesce(CASE WHEN started THEN unreached_until WHEN NOT listed THEN updated_at END, 'infinity')
        WHERE unreached_until IS NOT NULL OR NOT started UNION ALL
        SELECT kind, since, until FROM weir.ct_gaps WHERE log = id AND kind = 'retired' UNION ALL
        SELECT CASE WHEN is_disabled THEN 'disabled' WHEN error IS NOT NULL THEN 'failing' ELSE 'no head' END,
               least(last_head_at, failing_since), 'infinity'
        WHERE (listed OR draining) AND started AND (is_disabled OR error IS NOT NULL
          OR last_head_at < greatest(now() - interval '5 min', date_trunc('second', unlisted_at)))) g (kind, since, until)
      WHERE greatest(g.since, b.since) < least(g.until, b.until)))";
  Report coverage;
  coverage["logs"] = select_from(transaction, ranges, R"(
    SELECT name, log_id, low AS begin_index, high AS end_index, read, read - coalesce(unverified, 0) AS verified,
           high - low - read AS unread, last_head_at
    FROM bounds, LATERAL (
           SELECT greatest(high - low - coalesce(sum(end_index - begin_index), 0), 0) AS read FROM missing m
           WHERE m.id = bounds.id AND kind = 'unread') r,
         LATERAL (SELECT sum(end_index - begin_index) AS unverified FROM missing m
                  WHERE m.id = bounds.id AND kind = 'unverified') u
    ORDER BY name)",
                                 period.since, period.until);
  coverage["missing"] = select_from(transaction, ranges, R"(
    SELECT name, log_id, kind, begin_index, end_index, m.since::timestamptz(0), m.until::timestamptz(0)
    FROM missing m JOIN bounds USING (id) UNION ALL
    SELECT error, '', 'log list', NULL, NULL, NULL, NULL FROM weir.ct_list_errors
    ORDER BY name, begin_index, since)",
                                    period.since, period.until);
  coverage["complete"] = coverage["missing"].empty() && !coverage["logs"].empty();
  return coverage;
}

}  // namespace weir::store
