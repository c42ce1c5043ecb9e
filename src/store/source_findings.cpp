#include "weir/store/source_findings.hpp"

#include <ranges>
#include <set>
#include <tuple>

#include "weir/store/finding_writer.hpp"
#include "weir/store/watched_domains.hpp"

namespace weir::store {
namespace {

/// Returns `std::nullopt` for a repeat: overlapping polls, such as a host's and its network's, report the same event.
Value make_event_key(Transaction& transaction, const model::Finding& event, const Value& changes) {
  const Rows rows = transaction.query(R"(
    SELECT gen_random_uuid() WHERE $3::jsonb IS DISTINCT FROM (
      SELECT changes FROM weir.findings WHERE kind = $1 AND subject = $2 AND changes IS NOT NULL
        AND first_seen > now() - interval '2 days' ORDER BY id DESC LIMIT 1))",
                                      event.kind, event.subject, changes);
  return rows.empty() ? Value{} : rows.front().text(0);
}

void mark_watched_subjects(Transaction& transaction, std::vector<FindingReport>& reports) {
  auto reputations =
      reports | std::views::filter([](const FindingReport& report) { return report.finding.kind == "reputation"; });
  BaselineLookup lookup;
  for (const FindingReport& report : reputations) lookup.add_certificate({&report.finding.subject, 1}, {});
  lookup.load(transaction);
  for (FindingReport& report : reputations)
    report.is_subject_watched = lookup.get_baseline({&report.finding.subject, 1}, {}).watched_since.has_value();
}

}  // namespace

std::vector<model::Finding> write_source_findings(Transaction& transaction, std::vector<model::Finding> findings) {
  if (findings.empty()) return {};
  lock_findings(transaction);
  std::vector<FindingReport> reports;
  std::set<std::tuple<std::string, std::string, Value>> events;
  for (model::Finding& finding : findings) {
    if (finding.key.empty()) {
      const Value changes = serialize_changes(finding.changes);
      const bool is_first_in_batch = events.emplace(finding.kind, finding.subject, changes).second;
      const Value key = is_first_in_batch ? make_event_key(transaction, finding, changes) : std::nullopt;
      if (!key) continue;
      finding.key = *key;
    }
    reports.push_back({.finding = std::move(finding)});
  }
  mark_watched_subjects(transaction, reports);
  return write_and_list_inserted(transaction, reports);
}

void write_evidence(Transaction& transaction, const std::string& source, const std::vector<model::Evidence>& evidence) {
  if (evidence.empty()) return;
  lock_findings(transaction);
  std::vector<std::string> domains;
  for (const auto& [domain, points, reason, signal] : evidence) {
    domains.push_back(domain);
    transaction.query(R"(
      INSERT INTO weir.evidence AS e VALUES ($1, $2, $3, $4, $5)
      ON CONFLICT (domain, source) DO UPDATE SET points = $3, reason = $4 WHERE e.points <= $3)",
                      domain, source, points, reason, signal);
  }
  // A report that adds no reasons changes only what the evidence does.
  std::vector<FindingReport> reports;
  for (const Row& row : transaction.query(R"(
         SELECT kind, key FROM weir.findings
         WHERE kind IN ('lookalike', 'pattern') AND (key = ANY($1::text[]) OR parent_domain = ANY($1::text[])))",
                                          domains)) {
    reports.push_back(
        {.finding = {.kind = row.text(0), .key = row.text(1)}, .mode = policy::MergeMode::append_reasons});
  }
  write_findings(transaction, reports);
}

}  // namespace weir::store
