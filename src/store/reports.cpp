#include "weir/store/reports.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "first_column.hpp"
#include "select.hpp"
#include "weir/model/json.hpp"
#include "weir/store/alerts.hpp"
#include "weir/store/breakers.hpp"
#include "weir/store/meters.hpp"

namespace weir::store {
namespace {

Report list_queues(Transaction& transaction) {
  const auto quota = [](std::optional<std::int64_t> calls) { return calls ? Report(*calls) : Report{}; };
  Report queues = Report::array();
  for (const Queue& queue : read_queues(transaction)) {
    const runtime::Allowance& allowance = queue.meter.allowance();
    queues.push_back({{"source", queue.gate},
                      {"jobs", queue.jobs},
                      {"deferred", queue.deferred},
                      {"failing", queue.failing},
                      {"expired", queue.expired},
                      {"used_today", queue.meter.state().day_used},
                      {"daily_quota", quota(allowance.daily_quota)},
                      {"used_this_month", queue.meter.state().month_used},
                      {"monthly_quota", quota(allowance.monthly_quota)},
                      {"hold", model::or_null(queue.hold())},
                      {"last_error", model::or_null(queue.last_error)}});
  }
  return queues;
}

Report select_findings(Transaction& transaction, const FindingFilter& filter) {
  return select(transaction,
                fmt::format(R"(
    SELECT id, kind, subject, score, status, reasons, f.first_seen::timestamptz(0), last_seen::timestamptz(0),
           key, changes, decided_by, decided_at::timestamptz(0), decision_reason,
           EXISTS (SELECT FROM weir.decisions e WHERE finding = f.id AND e.status = 'confirmed') AS ever_confirmed,
           encode(c.tbs_sha256, 'hex') AS tbs_sha256, coalesce(c.issuer, p.issuer) AS issuer,
           coalesce(c.names, p.names) AS names, coalesce(c.not_before, p.not_before) AS not_before,
           coalesce(c.not_after, p.not_after) AS not_after, log, index, verified
    FROM (SELECT * FROM weir.findings
          WHERE ($1::int8[] = '{{}}' OR id = ANY($1::int8[])) AND ($2::text[] = '{{}}' OR kind = ANY($2::text[]))
            AND ($3::text[] = '{{}}' OR status = ANY($3::text[])) AND score >= $4
            AND ($5 = '' OR strpos(lower(subject), lower($5)) > 0)
            AND ($6::int8 IS NULL OR first_seen >= to_timestamp($6::int8))
            AND ($7::int8 IS NULL OR first_seen < to_timestamp($7::int8)) AND ($8::int8 IS NULL OR id < $8::int8)
            AND ($10::int8 IS NULL OR id > $10::int8) AND ($11::text IS NULL OR subject = $11)
          ORDER BY id {0} LIMIT $9) f
    LEFT JOIN weir.past_certificates p USING (key)
    LEFT JOIN weir.certificates c ON c.tbs_sha256 = CASE
      WHEN kind IN ('lookalike', 'pattern') THEN (SELECT tbs_sha256 FROM weir.finding_certificates
        WHERE finding = id ORDER BY score DESC, 1 LIMIT 1)
      WHEN kind = 'certificate' AND key NOT LIKE 'crtsh:%' THEN decode(key, 'hex') END
    LEFT JOIN LATERAL (
      SELECT log_name AS log, entry_index AS index, verified FROM weir.sightings s WHERE s.tbs_sha256 = c.tbs_sha256
      ORDER BY verified DESC, 1, 2 LIMIT 1) s ON true
    LEFT JOIN LATERAL (
      SELECT decided_by, decided_at, reason AS decision_reason FROM weir.decisions d
        WHERE finding = f.id ORDER BY d.id DESC LIMIT 1) d ON true
    ORDER BY id {0})",
                            filter.above_id ? "ASC" : "DESC"),
                filter.ids, filter.kinds, filter.statuses, filter.min_score, filter.subject, filter.period.since,
                filter.period.until, filter.below_id, filter.limit, filter.above_id, filter.exact_subject);
}

/// Pages bound the memory in use, and keep each statement within its timeout.
void visit_pages(FindingFilter filter, const std::function<Report(const FindingFilter&)>& read_page,
                 const std::function<void(Report&)>& visit) {
  constexpr std::size_t page_size = 2000;
  for (std::size_t remaining_count = filter.limit.value_or(SIZE_MAX); remaining_count > 0;) {
    filter.limit = std::min(page_size, remaining_count);
    Report page = read_page(filter);
    if (page.empty()) return;
    remaining_count = page.size() < page_size ? 0 : remaining_count - page_size;
    (filter.above_id ? filter.above_id : filter.below_id) = page.back().at("id").get<std::int64_t>();
    visit(page);
  }
}

Report summarize_coverage(Transaction& transaction) {
  const Report coverage = read_coverage(transaction, {});
  return {{"complete", coverage.at("complete")}, {"missing", coverage.at("missing").size()}};
}

Report read_domains_without_baseline(Transaction& transaction) {
  return select(transaction, R"(
    WITH incomplete AS NOT MATERIALIZED (SELECT item FROM weir.domain_baselines WHERE is_current AND NOT is_complete)
    SELECT (SELECT count(*) FROM incomplete), ARRAY(SELECT item FROM incomplete ORDER BY item LIMIT 100) AS domains)")
      .at(0);
}

}  // namespace

Report list_findings(Transaction& transaction, const FindingFilter& filter) {
  Report findings = Report::array();
  visit_pages(filter, std::bind_front(select_findings, std::ref(transaction)),
              [&](Report& page) { std::ranges::move(page, std::back_inserter(findings)); });
  return findings;
}

void visit_finding_pages(Connection& connection, const FindingFilter& filter,
                         const std::function<void(Report&)>& visit) {
  const auto read_page = [&](const FindingFilter& page_filter) {
    Report page;
    connection.transact([&](Transaction& transaction) { page = select_findings(transaction, page_filter); });
    return page;
  };
  visit_pages(filter, read_page, visit);
}

Report list_breakers(Transaction& transaction) {
  const runtime::TimePoint now = std::chrono::steady_clock::now();
  const auto seconds = [](runtime::Duration time) { return std::chrono::ceil<std::chrono::seconds>(time).count(); };
  std::set<std::string> stopped;
  for (const Queue& queue : read_queues(transaction)) {
    if (queue.meter.stopped()) stopped.insert(queue.gate);
  }
  Report breakers = Report::array();
  for (const auto& [host, stored] : read_current_breakers(transaction, now)) {
    const runtime::CircuitStatus& status = stored.status;
    const auto next_probe = status.next_probe_in(now);
    const bool closed = status.breaker.state == runtime::BreakerState::closed;
    breakers.push_back(
        {{"source", stored.source},
         {"host", host},
         {"state", to_string(status.breaker.state)},
         {"health", closed && stopped.contains(stored.source) ? "stopped" : to_string(status.health(now))},
         {"down_seconds", closed ? Report{} : Report(seconds(status.down_for(now)))},
         {"next_probe_seconds", next_probe ? Report(seconds(*next_probe)) : Report{}},
         {"refused", status.refused},
         {"last_error", status.last_error.empty() ? Report{} : Report(status.last_error)}});
  }
  return breakers;
}

Report list_breaker_changes(Transaction& transaction, std::int64_t since) {
  return select(transaction, R"(
    SELECT source, host, (ARRAY['closed', 'half_open', 'open'])[state + 1] AS state, disabled, at::timestamptz(3)
    FROM (SELECT *, lead(at, 1, 'infinity') OVER (PARTITION BY installation, source ORDER BY at) AS until
          FROM weir.breaker_changes) c
    WHERE until > to_timestamp($1::int8) ORDER BY c.at, source)",
                since);
}

Report read_status(Transaction& transaction) {
  Report status;
  status["daemons"] = select(transaction, R"(
    SELECT host, started_at::timestamptz(0), (SELECT count(*) FROM weir.ct_leases WHERE daemon = id) AS logs
    FROM weir.running_daemons ORDER BY id)");
  status["lanes"] = select(transaction, R"(
    SELECT key AS lane, host, value->'per_second' AS per_second, value->'pace_set_by' AS pace_set_by,
           value->'reason' AS reason, value->'stages' AS stages
    FROM weir.running_daemons, jsonb_each(lanes) ORDER BY key, id)");
  status["breakers"] = list_breakers(transaction);
  status["logs"] = select(transaction, R"(
    SELECT name, log_id, first_index, next_index, verified_size, tree_size,
           tree_size - next_index + coalesce(first_index - history_size, 0) AS lag,
           CASE WHEN NOT listed AND NOT draining THEN 'retired'
                WHEN d.id IS NULL THEN 'not being read'
                WHEN error IS NOT NULL THEN 'failing'
                WHEN NOT started THEN 'starting'
                WHEN next_index < tree_size OR history_size IS NOT NULL THEN 'catching up'
                WHEN verified_size < tree_size THEN 'unverified'
                ELSE 'up to date' END AS state,
           last_head_at, error, updated_at::timestamptz(0)
    FROM weir.ct_logs l JOIN weir.ct_leases ON log = l.id
    LEFT JOIN weir.running_daemons d ON d.id = daemon ORDER BY name)");
  status["queues"] = list_queues(transaction);
  status["alerts"] = list_alert_targets(transaction);
  status["caveats"] = select(transaction, R"(
    SELECT source, kind, subject, caveat FROM weir.answers WHERE caveat IS NOT NULL
      AND (source, kind, subject) IN (SELECT source, kind, subject FROM weir.polls)
    UNION
    SELECT source, kind, subject, 'its last poll failed: ' || error
    FROM weir.dead_letters d JOIN weir.polls p USING (source) LEFT JOIN weir.answers USING (source, kind, subject)
    WHERE (job->>'kind', job->>'subject') = (kind, subject) AND failed_at > coalesce(polled_at, '-infinity')
    ORDER BY 1, 2, 3)");
  status["gaps"] = select(transaction, R"(
    SELECT name, log_id, kind, begin_index, end_index, since::timestamptz(0), until::timestamptz(0)
    FROM weir.coverage_gaps ORDER BY name, begin_index)");
  status["coverage"] = summarize_coverage(transaction);
  status["domains_without_baseline"] = read_domains_without_baseline(transaction);
  // Those of the running daemons, or else of the last to run.
  status["warnings"] = first_column(transaction.query(R"(
    SELECT DISTINCT unnest(warnings) FROM weir.installations
    WHERE installation IN (SELECT installation FROM weir.running_daemons)
      OR seen_at = (SELECT max(seen_at) FROM weir.installations) ORDER BY 1)"));
  status["findings"] = select(transaction, R"(
    SELECT count(*) AS total, count(*) FILTER (WHERE status = 'new') AS new FROM weir.findings)")[0];
  status["dead_letters"] = transaction.query("SELECT count(*) FROM weir.dead_letters")[0].number(0);
  return status;
}

}  // namespace weir::store
