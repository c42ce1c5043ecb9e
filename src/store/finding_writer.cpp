#include "weir/store/finding_writer.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <map>
#include <ranges>

#include "alert_writer.hpp"
#include "locks.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json.hpp"

namespace weir::store {
namespace {

using policy::FindingPolicy;
using policy::FindingState;

/// One finding while its reports are applied.
struct PendingFinding {
  const FindingReport* first_report = nullptr;
  /// The report whose score stands, or null if the stored score does.
  const FindingReport* winning_report = nullptr;
  std::optional<std::int64_t> id;
  std::string subject;
  Value parent_domain;
  std::optional<FindingState> previous;
  FindingState current{.score = {.value = -1}};

  [[nodiscard]] const std::string& get_kind() const { return first_report->finding.kind; }
  [[nodiscard]] bool exists() const { return previous || winning_report != nullptr; }
};

void load_stored_states(Transaction& transaction, std::vector<PendingFinding>& findings) {
  Columns<2> keys;
  for (const PendingFinding& finding : findings)
    keys.add(finding.get_kind(), finding.first_report->previous_key.value_or(finding.first_report->finding.key));
  for (const Row& row : transaction.query(R"(
         SELECT ordinality - 1, id, subject, score, to_json(reasons), name_score, to_json(name_reasons),
                technique_score, to_json(signals), status, coalesce(dismissed_score, score), reopenings, alerts_pruned
         FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS k (kind, key), LATERAL (
           SELECT * FROM weir.findings f WHERE (f.kind, f.key) = (k.kind, k.key) FOR NO KEY UPDATE) f)",
                                          keys)) {
    PendingFinding& finding = findings.at(row.number<std::size_t>(0));
    finding.id = row.number(1);
    if (!finding.first_report->previous_key) finding.subject = row.text(2);
    finding.current = {.score = {row.number<int>(3), row.get_strings(4)},
                       .signals = {row.number<int>(7), row.get_strings(8) | std::ranges::to<std::set>()},
                       .status = model::parse_finding_status(row.text(9)),
                       .decision_score = row.number<int>(10),
                       .reopen_count = row.number<int>(11),
                       .has_pruned_alerts = row.flag(12)};
    if (!row.is_null(5)) finding.current.name_score = {row.number<int>(5), row.get_strings(6)};
    finding.previous = finding.current;
  }
}

void apply_stored_evidence(Transaction& transaction, std::vector<PendingFinding>& findings) {
  std::vector<PendingFinding*> candidates;
  Columns<2> domains;
  for (PendingFinding& finding : findings) {
    if (!FindingPolicy::accepts_evidence(finding.get_kind())) continue;
    if (const std::string_view domain = model::owner_domain(finding.subject); domain != finding.subject)
      finding.parent_domain = domain;
    candidates.push_back(&finding);
    domains.add(finding.subject, finding.parent_domain);
  }
  if (candidates.empty()) return;
  std::vector<std::vector<model::Evidence>> evidence(candidates.size());
  for (const Row& row : transaction.query(R"(
         SELECT ordinality - 1, domain, points, reason, signal
         FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS d (subject, parent), LATERAL (
           SELECT * FROM weir.evidence WHERE domain IN (subject, parent) ORDER BY source) e)",
                                          domains)) {
    evidence.at(row.number<std::size_t>(0))
        .push_back({.domain = row.text(1), .points = row.number<int>(2), .reason = row.text(3), .signal = row.text(4)});
  }
  for (const auto& [finding, items] : std::views::zip(candidates, evidence))
    FindingPolicy::apply_evidence(finding->current, finding->subject, items);
}

void reopen_findings(Transaction& transaction, std::vector<PendingFinding>& findings) {
  Columns<2> decisions;
  for (PendingFinding& finding : findings) {
    if (!finding.previous) continue;
    if (const auto reason = FindingPolicy::reopen_if_due(*finding.previous, finding.current))
      decisions.add(finding.id, *reason);
  }
  if (decisions.empty()) return;
  transaction.query(R"(
    INSERT INTO weir.decisions (finding, reason, status, decided_by)
    SELECT *, 'new', 'weir' FROM unnest($1::int8[], $2::text[]))",
                    decisions);
}

/// Sets the `id` of each finding that it inserts.
void store_states(Transaction& transaction, std::vector<PendingFinding>& findings) {
  Columns<15> rows;
  std::map<std::pair<std::string_view, std::string_view>, PendingFinding*> inserted;
  for (PendingFinding& finding : findings) {
    if (!finding.exists()) continue;
    const FindingReport& report = *finding.first_report;
    const FindingState& state = finding.current;
    const std::optional<model::Score>& name_score = state.name_score;
    if (!finding.id) inserted[{report.finding.kind, report.finding.key}] = &finding;
    rows.add(finding.id, report.finding.kind, report.finding.key, finding.subject, state.score.value,
             state.score.reasons, model::finding_statuses.at(std::to_underlying(state.status)), state.reopen_count,
             name_score ? std::optional{name_score->value} : std::nullopt,
             name_score ? to_sql(name_score->reasons) : std::nullopt, state.signals.technique_score,
             std::vector(std::from_range, state.signals.kinds), finding.parent_domain, report.issuance,
             finding.winning_report != nullptr ? serialize_changes(finding.winning_report->finding.changes) : Value{});
  }
  if (rows.empty()) return;
  for (const Row& row : transaction.query(R"(
         WITH input_rows AS (
           SELECT * FROM unnest($1::int8[], $2::text[], $3::text[], $4::text[], $5::int[], $6::text[], $7::text[],
                                $8::int[], $9::int[], $10::text[], $11::int[], $12::text[], $13::text[], $14::text[],
                                $15::jsonb[])
             AS g (id, kind, key, subject, score, reasons, status, reopenings, name_score, name_reasons,
                   technique_score, signals, parent_domain, issuance, changes)),
         updated AS (
           UPDATE weir.findings f
           SET (key, subject, score, reasons, status, reopenings, name_score, name_reasons, technique_score, signals,
                parent_domain, issuance, changes, last_seen) =
               (g.key, g.subject, g.score, g.reasons::text[], g.status, g.reopenings, g.name_score,
                g.name_reasons::text[], g.technique_score, g.signals::text[], g.parent_domain,
                coalesce(g.issuance, f.issuance), coalesce(g.changes, f.changes), greatest(f.last_seen, now()))
           FROM input_rows g WHERE f.id = g.id AND f.id = ANY($1::int8[]))
         INSERT INTO weir.findings (kind, key, subject, score, reasons, name_score, name_reasons, technique_score,
                                    signals, parent_domain, issuance, changes)
         SELECT kind, key, subject, score, reasons::text[], name_score, name_reasons::text[], technique_score,
                signals::text[], parent_domain, issuance, changes
         FROM input_rows WHERE id IS NULL RETURNING id, kind, key)",
                                          rows)) {
    inserted.at({row.text(1), row.text(2)})->id = row.number(0);
  }
}

std::vector<FindingTransition> list_transitions(const std::vector<PendingFinding>& findings) {
  std::vector<FindingTransition> transitions;
  for (const PendingFinding& finding : findings) {
    const FindingState* previous = finding.previous ? &*finding.previous : nullptr;
    if (!finding.id || !FindingPolicy::may_alert(previous, finding.current)) continue;
    transitions.push_back({.id = *finding.id,
                           .queue = finding.first_report->is_subject_watched
                                        ? model::AlertQueue::assets
                                        : FindingPolicy::get_alert_queue(finding.get_kind()),
                           .parent_domain = finding.parent_domain,
                           .previous = previous,
                           .current = &finding.current});
  }
  return transitions;
}

}  // namespace

Value serialize_changes(const std::vector<model::Change>& changes) {
  if (changes.empty()) return std::nullopt;
  const auto to_json = [](const Value& value) { return value ? model::Json(*value) : model::Json{}; };
  model::Json list = model::Json::array();
  for (const model::Change& change : changes) {
    list.push_back({{"about", change.about},
                    {"what", change.what},
                    {"before", to_json(change.before)},
                    {"after", to_json(change.after)}});
  }
  return model::serialize_json(list);
}

void lock_findings(Transaction& transaction) { take_lock(transaction, findings_lock); }

std::vector<WriteResult> write_findings(Transaction& transaction, const std::vector<FindingReport>& reports) {
  if (reports.empty()) return {};
  std::vector<PendingFinding> findings;
  std::vector<std::size_t> finding_indexes;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> index_by_key;
  for (const FindingReport& report : reports) {
    const auto [entry, is_first] = index_by_key.try_emplace({report.finding.kind, report.finding.key}, findings.size());
    if (is_first) findings.push_back({.first_report = &report, .subject = report.finding.subject});
    finding_indexes.push_back(entry->second);
  }

  lock_findings(transaction);
  load_stored_states(transaction, findings);
  for (const auto& [report, index] : std::views::zip(reports, finding_indexes)) {
    PendingFinding& finding = findings[index];
    const policy::FindingUpdate update{.score = {report.finding.score, report.finding.reasons},
                                       .name_score = report.name_score,
                                       .signals = report.signals,
                                       .mode = report.mode};
    if (FindingPolicy::merge_update(finding.get_kind(), finding.current, update)) finding.winning_report = &report;
  }
  apply_stored_evidence(transaction, findings);
  reopen_findings(transaction, findings);
  store_states(transaction, findings);
  raise_alerts(transaction, list_transitions(findings));

  std::vector<WriteResult> results;
  for (const auto& [report, index] : std::views::zip(reports, finding_indexes)) {
    const PendingFinding& finding = findings[index];
    results.push_back({.id = finding.id.value_or(0),
                       .is_inserted = finding.id && !finding.previous && finding.first_report == &report});
    if (finding.previous && finding.previous->name_score)
      results.back().previous_name_score = finding.previous->name_score->value;
  }
  return results;
}

std::vector<model::Finding> write_and_list_inserted(Transaction& transaction,
                                                    const std::vector<FindingReport>& reports) {
  std::vector<model::Finding> inserted;
  for (const auto& [report, result] : std::views::zip(reports, write_findings(transaction, reports))) {
    if (result.is_inserted) inserted.push_back(report.finding);
  }
  return inserted;
}

FindingReport make_recovery_report(std::string kind, std::string key, std::string_view detail) {
  const auto now = std::chrono::floor<std::chrono::minutes>(std::chrono::system_clock::now());
  std::string reason = std::format("it recovered at {:%F %R} UTC{}{}", now, detail.empty() ? "" : ": ", detail);
  return {.finding = {.kind = std::move(kind), .key = std::move(key), .reasons = {std::move(reason)}},
          .mode = policy::MergeMode::append_reasons};
}

}  // namespace weir::store
