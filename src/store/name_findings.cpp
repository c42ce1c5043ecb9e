#include "name_findings.hpp"

#include <algorithm>
#include <ctime>
#include <ranges>
#include <set>

#include "first_column.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/store/finding_writer.hpp"

namespace weir::store {
namespace {

struct NameMatch {
  const model::LogEntry* entry = nullptr;
  std::string_view name;
  FindingReport report;
};

FindingReport make_report(const model::Suspect& suspect, bool is_expired) {
  model::Score score{suspect.score, suspect.reasons};
  if (suspect.name != suspect.subject) score.reasons.insert(score.reasons.begin(), "seen as " + suspect.name);
  if (is_expired) {
    score.value = std::min(score.value, policy::expired_score);
    score.reasons.emplace_back("its certificate had expired when it was found");
  }
  return {.finding = {.kind = suspect.kind,
                      .key = suspect.subject,
                      .subject = suspect.subject,
                      .score = score.value,
                      .reasons = score.reasons},
          .name_score = score,
          .signals = is_expired ? model::Signals{} : suspect.signals};
}

/// A finding stored at schema 6 has the registrable domain as its subject. If all its certificates are for one longer
/// subject, it becomes that subject's finding, and keeps its decisions and alerts.
void adopt_domain_findings(Transaction& transaction, std::vector<FindingReport>& reports) {
  Columns<4> rows;
  const auto keys =
      reports |
      std::views::transform([](const FindingReport& report) -> std::string_view { return report.finding.key; }) |
      std::ranges::to<std::set>();
  for (const auto& [index, report] : std::views::enumerate(reports)) {
    const model::Finding& finding = report.finding;
    if (const std::string_view domain = model::owner_domain(finding.key); !keys.contains(domain))
      rows.add(index, finding.kind, finding.key, domain);
  }
  if (rows.empty()) return;
  for (const Row& row : transaction.query(R"(
         SELECT DISTINCT ON (id) index, domain
         FROM unnest($1::int8[], $2::text[], $3::text[], $4::text[]) AS r (index, kind, key, domain)
         JOIN weir.findings parent ON (parent.kind, parent.key) = (r.kind, domain)
         WHERE NOT EXISTS (SELECT FROM weir.findings f WHERE (f.kind, f.key) = (r.kind, r.key))
           AND (SELECT true FROM weir.finding_certificates
                WHERE finding = id AND NOT starts_with(weir.tree_key(name), weir.tree_key(r.key)) LIMIT 1) IS NULL
         ORDER BY id, index)",
                                          rows)) {
    reports.at(row.number<std::size_t>(0)).previous_key = row.text(1);
  }
}

}  // namespace

WrittenNameFindings write_name_findings(Transaction& transaction, const std::vector<Hit>& hits) {
  const std::int64_t now = std::time(nullptr);
  std::vector<NameMatch> matches;
  for (const Hit& hit : hits) {
    for (const model::Suspect& suspect : hit.entry->suspects)
      matches.push_back({hit.entry, suspect.name, make_report(suspect, hit.get_timing().is_expired(now))});
  }
  if (matches.empty()) return {};
  // The first report of each finding is then its strongest.
  std::ranges::stable_sort(matches, std::greater{}, [](const NameMatch& match) { return match.report.finding.score; });
  auto reports =
      matches | std::views::transform(&NameMatch::report) | std::views::as_rvalue | std::ranges::to<std::vector>();
  lock_findings(transaction);
  adopt_domain_findings(transaction, reports);

  WrittenNameFindings written;
  Columns<5> links;
  for (const auto& [match, report, result] : std::views::zip(matches, reports, write_findings(transaction, reports))) {
    const model::Finding& finding = report.finding;
    links.add(result.id, Bytes{model::view(match.entry->certificate.tbs_sha256)}, match.name, finding.score,
              finding.reasons);
    if (result.is_inserted) written.inserted.push_back({match.entry, finding});
    if (finding.score <= policy::expired_score || result.previous_name_score > policy::expired_score) continue;
    if (auto node = model::make_domain_node(finding.subject))
      written.leads.push_back({std::move(*node), finding.score});
  }
  transaction.query(R"(
    INSERT INTO weir.finding_certificates SELECT id, tbs, name, score, reasons::text[]
    FROM unnest($1::int8[], $2::bytea[], $3::text[], $4::int[], $5::text[]) AS l (id, tbs, name, score, reasons)
    ON CONFLICT DO NOTHING)",
                    links);
  return written;
}

std::vector<std::int64_t> detach_certificates(Transaction& transaction, const std::vector<std::string>& hashes) {
  const std::vector<std::int64_t> finding_ids = first_numbers(transaction.query(R"(
    DELETE FROM weir.finding_certificates WHERE tbs_sha256 IN (SELECT decode(unnest($1::text[]), 'hex'))
    RETURNING finding)",
                                                                                hashes));
  std::vector<std::int64_t> orphan_ids;
  std::vector<FindingReport> reports;
  for (const Row& row : transaction.query(R"(
         SELECT DISTINCT ON (id) id, kind, key, l.score, to_json(l.reasons)
         FROM weir.findings LEFT JOIN weir.finding_certificates l ON finding = id
         WHERE id = ANY($1::int8[]) ORDER BY id, l.score DESC)",
                                          finding_ids)) {
    if (row.is_null(3)) {
      orphan_ids.push_back(row.number(0));
      continue;
    }
    const model::Score score{row.number<int>(3), row.get_strings(4)};
    reports.push_back(
        {.finding = {.kind = row.text(1), .key = row.text(2), .score = score.value, .reasons = score.reasons},
         .name_score = score,
         .mode = policy::MergeMode::replace});
  }
  write_findings(transaction, reports);
  return orphan_ids;
}

}  // namespace weir::store
