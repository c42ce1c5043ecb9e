#include "weir/store/triage.hpp"

#include "first_column.hpp"
#include "select.hpp"
#include "weir/model/graph.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/store/certificate_trust.hpp"
#include "weir/store/finding_writer.hpp"

namespace weir::store {

void decide(Transaction& transaction, const std::vector<std::int64_t>& findings, const Decision& decision) {
  lock_findings(transaction);
  transaction.query(R"(
    WITH decided AS (
      UPDATE weir.findings SET status = $2, dismissed_score = score WHERE id = ANY($1::int8[]) RETURNING id)
    INSERT INTO weir.decisions (finding, status, decided_by, reason) SELECT id, $2, $3, $4 FROM decided)",
                    findings, decision.status, decision.by, decision.reason);
  apply_decision_to_history(transaction, findings, model::parse_finding_status(decision.status));
}

Report read_case(Transaction& transaction, std::int64_t id) {
  Report found = list_findings(transaction, {.ids = {id}});
  if (found.empty()) return nullptr;
  Report finding = std::move(found.front());
  finding["certificates"] = select(transaction, R"(
    SELECT name, issuer, not_before, not_after, log_name AS log, entry_index AS index, precertificate, verified,
           encode(tbs_sha256, 'hex') AS tbs_sha256, encode(serial, 'hex') AS serial,
           encode(key_sha256, 'hex') AS key_sha256
    FROM (SELECT tbs_sha256, name FROM weir.finding_certificates WHERE finding = $1 UNION ALL
          SELECT decode(key, 'hex'), subject FROM weir.findings WHERE id = $1 AND issuance IS NOT NULL) own
    JOIN weir.certificates USING (tbs_sha256) JOIN weir.sightings USING (tbs_sha256)
    ORDER BY first_seen DESC, log, index)",
                                   id);

  const std::string subject{model::without_wildcard(finding.at("subject").get_ref<const std::string&>())};
  std::vector<std::string> subjects = first_column(transaction.query(
      "SELECT DISTINCT to_key FROM weir.edges WHERE (from_key, from_type, relation) = ($1, 'domain', 'resolves_to')",
      subject));
  subjects.insert(subjects.end(), {subject, model::registered_domain(subject).value_or(subject)});
  finding["enrichment"] = select(transaction, R"(
    SELECT source, kind, subject, fetched_at::timestamptz(0), summary FROM weir.answers
    WHERE subject = ANY($1::text[]) ORDER BY 1, 2, 3)",
                                 subjects);
  finding["queued"] = select(transaction, R"(
    SELECT source, kind, subject, priority, queued_at::timestamptz(0), error FROM weir.jobs
    WHERE subject = ANY($1::text[]) ORDER BY 1, 2, 3)",
                             subjects);
  finding["related"] = select(transaction, R"(
    SELECT id, kind, subject, score, status, first_seen::timestamptz(0) FROM weir.findings
    WHERE (subject = $1 OR parent_domain = (SELECT coalesce(parent_domain, subject) FROM weir.findings WHERE id = $2))
      AND id <> $2 ORDER BY subject = $1 DESC, id DESC LIMIT 20)",
                              subject, id);
  finding["alerts"] = select(transaction, R"(
    SELECT id, target, urgent, raised_at::timestamptz(0), delivered_at::timestamptz(0) FROM weir.alerts
    WHERE finding = $1 ORDER BY raised_at, target)",
                             id);
  finding["decisions"] = select(transaction, R"(
    SELECT decided_at::timestamptz(0), status, decided_by, reason FROM weir.decisions WHERE finding = $1 ORDER BY id)",
                                id);
  return finding;
}

}  // namespace weir::store
