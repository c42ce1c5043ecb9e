#include "weir/store/certificate_findings.hpp"

#include <algorithm>
#include <ctime>
#include <ranges>

#include "certificate_history.hpp"
#include "weir/store/finding_writer.hpp"
#include "weir/store/watched_domains.hpp"

namespace weir::store {
namespace {

using policy::CertificateOrigin;

/// A certificate that has not been scored from this origin.
struct Candidate {
  policy::WatchedCertificate certificate;
  std::set<std::string> items;
  /// Complete but for its subject, score and reasons, which `score_and_write` sets.
  FindingReport report;
  /// Null for a certificate from crt.sh.
  const model::LogEntry* entry = nullptr;
  /// The finding that crt.sh gave for the same issuance.
  std::optional<std::int64_t> crtsh_finding_id;
};

void load_baselines(Transaction& transaction, std::vector<Candidate>& candidates) {
  BaselineLookup lookup;
  for (const Candidate& candidate : candidates) lookup.add_certificate(candidate.certificate.names, candidate.items);
  lookup.load(transaction);
  for (Candidate& candidate : candidates)
    candidate.certificate.baseline = lookup.get_baseline(candidate.certificate.names, candidate.items);
}

policy::CertificateHistory load_history(Transaction& transaction, const std::vector<Candidate>& candidates) {
  std::set<policy::HistoryKey> keys;
  std::vector<std::int64_t> disproved_ids;
  for (const Candidate& candidate : candidates) {
    const policy::WatchedCertificate& certificate = candidate.certificate;
    keys.insert_range(certificate.names | std::views::transform(policy::make_name_key));
    keys.insert_range(policy::list_credential_keys(certificate.names, certificate.issuer, certificate.key_sha256));
    if (candidate.crtsh_finding_id && certificate.proves_late_issuance(candidate.entry->precertificate))
      disproved_ids.push_back(*candidate.crtsh_finding_id);
  }
  delete_history(transaction, disproved_ids, {policy::Trust::reported, policy::Trust::baseline});
  return read_history(transaction, keys);
}

/// Reorders `candidates`, and writes `other_reports` with theirs.
void score_and_write(Transaction& transaction, std::vector<Candidate>& candidates, const model::TrustSettings& settings,
                     std::vector<FindingReport> other_reports = {}) {
  load_baselines(transaction, candidates);
  std::ranges::stable_partition(candidates, &policy::WatchedCertificate::predates_watching, &Candidate::certificate);
  policy::CertificateHistory history = load_history(transaction, candidates);

  const std::int64_t now = std::time(nullptr);
  std::vector<FindingReport> reports;
  std::vector<std::vector<policy::HistoryEntry>> entries_by_report;
  for (Candidate& candidate : candidates) {
    policy::CertificateAssessment assessment =
        policy::assess_certificate(settings, candidate.certificate, history, now);
    model::Finding& finding = candidate.report.finding;
    finding.subject = assessment.new_name.value_or(candidate.certificate.names.front());
    finding.score = assessment.score.value;
    finding.reasons = std::move(assessment.score.reasons);
    if (finding.score > policy::expired_score) finding.lead = model::make_domain_node(finding.subject);
    candidate.report.name_score = std::move(assessment.name_score);
    reports.push_back(candidate.report);
    history.insert_range(assessment.history_additions);
    entries_by_report.push_back(std::move(assessment.history_additions));
  }
  reports.append_range(other_reports | std::views::as_rvalue);

  std::vector<HistoryAddition> additions;
  for (const auto& [result, entries] : std::views::zip(write_findings(transaction, reports), entries_by_report)) {
    for (policy::HistoryEntry& entry : entries) additions.emplace_back(std::move(entry), result.id);
  }
  add_history(transaction, additions);
}

Candidate make_candidate(const Hit& hit, FindingReport report) {
  const model::LogEntry& entry = *hit.entry;
  const model::Certificate& certificate = entry.certificate;
  const model::Match& match = entry.match.value();
  return {.certificate = {.names = match.own_names,
                          .match_reason = match.reason,
                          .issuer = certificate.issuer,
                          .key_sha256 = certificate.key_sha256,
                          .timing = hit.get_timing()},
          .items = match.items,
          .report = std::move(report),
          .entry = &entry};
}

}  // namespace

std::vector<EntryFinding> write_logged_certificates(Transaction& transaction, const std::vector<Hit>& hits,
                                                    const model::TrustSettings& settings) {
  std::vector<Hit> matches;
  Columns<3> rows;
  for (const Hit& hit : hits) {
    if (!hit.entry->match) continue;
    const model::Certificate& certificate = hit.entry->certificate;
    matches.push_back(hit);
    rows.add(model::to_hex(model::view(certificate.tbs_sha256)), certificate.issuer, Bytes{certificate.serial});
  }
  if (matches.empty()) return {};
  lock_findings(transaction);
  const Rows stored = transaction.query(R"(
    SELECT key, issuance, (SELECT id FROM weir.findings f WHERE kind = 'certificate' AND f.key = c.key),
           (SELECT id FROM weir.findings f WHERE kind = 'certificate' AND f.key = 'crtsh:' || i.issuance)
    FROM unnest($1::text[], $2::text[], $3::bytea[]) WITH ORDINALITY AS c (key, issuer, serial),
         weir.issuance(issuer, serial) AS i (issuance) ORDER BY ordinality)",
                                        rows);

  std::vector<Candidate> candidates;
  std::vector<FindingReport> repeats;
  std::set<std::int64_t> adopted_ids;
  for (const auto& [hit, row] : std::views::zip(matches, stored)) {
    FindingReport report{.finding = {.kind = "certificate", .key = row.text(0)}, .issuance = row.text(1)};
    if (!row.is_null(2)) {
      repeats.push_back(std::move(report));
      continue;
    }
    Candidate& candidate = candidates.emplace_back(make_candidate(hit, std::move(report)));
    if (row.is_null(3) || !adopted_ids.insert(row.number(3)).second) continue;
    candidate.crtsh_finding_id = row.number(3);
    candidate.report.previous_key = "crtsh:" + row.text(1);
  }
  score_and_write(transaction, candidates, settings, std::move(repeats));

  std::vector<EntryFinding> findings;
  findings.reserve(candidates.size());
  for (Candidate& candidate : candidates) findings.push_back({candidate.entry, std::move(candidate.report.finding)});
  return findings;
}

std::vector<model::Finding> write_past_certificates(Transaction& transaction,
                                                    const std::vector<model::PastCertificate>& certificates,
                                                    const model::TrustSettings& settings) {
  if (certificates.empty()) return {};
  Columns<6> rows;
  for (const model::PastCertificate& certificate : certificates) {
    rows.add(certificate.id, certificate.names, certificate.issuer,
             certificate.serial ? std::optional{Bytes{*certificate.serial}} : std::nullopt, certificate.not_before,
             certificate.not_after);
  }
  lock_findings(transaction);
  std::vector<Candidate> candidates;
  for (const Row& row : transaction.query(R"(
         WITH input_rows AS (
           SELECT DISTINCT ON (1) 'crtsh:' || coalesce(weir.issuance(issuer, serial), id::text) AS key, *
           FROM unnest($1::int8[], $2::text[], $3::text[], $4::bytea[], $5::int8[], $6::int8[])
                WITH ORDINALITY AS g (id, names, issuer, serial, not_before, not_after)),
         added AS (
           INSERT INTO weir.past_certificates
           SELECT key, id, names::text[], issuer, serial, to_timestamp(not_before), to_timestamp(not_after) FROM input_rows
           ON CONFLICT DO NOTHING RETURNING key)
         SELECT ordinality - 1, key FROM input_rows JOIN added USING (key)
         WHERE NOT EXISTS (SELECT FROM weir.findings WHERE issuance = weir.issuance(issuer, serial))
         ORDER BY not_before, ordinality)",
                                          rows)) {
    const model::PastCertificate& certificate = certificates.at(row.number<std::size_t>(0));
    candidates.push_back({.certificate = {.names = certificate.watched_names,
                                          .match_reason = "crt.sh lists it for " + certificate.watched_names.front(),
                                          .issuer = certificate.issuer,
                                          .timing = {.origin = CertificateOrigin::crtsh,
                                                     .logged_at = certificate.logged_at,
                                                     .not_before = certificate.not_before,
                                                     .not_after = certificate.not_after}},
                          .items = {certificate.item},
                          .report = {.finding = {.kind = "certificate", .key = row.text(1)}}});
  }
  score_and_write(transaction, candidates, settings);

  std::vector<model::Finding> findings;
  for (Candidate& candidate : candidates) {
    if (candidate.certificate.predates_watching()) candidate.report.finding.lead.reset();
    findings.push_back(std::move(candidate.report.finding));
  }
  return findings;
}

}  // namespace weir::store
