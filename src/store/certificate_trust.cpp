#include "weir/store/certificate_trust.hpp"

#include <format>

#include "certificate_history.hpp"
#include "weir/policy/certificate_policy.hpp"
#include "weir/store/finding_writer.hpp"

namespace weir::store {
namespace {

using policy::Trust;

constexpr std::size_t rescore_page_size = 2000;

/// Each certificate finding, with the columns of its certificate from a log or from crt.sh.
constexpr const char* certificate_findings = R"(
  SELECT f.id, key, score, name_score, name_reasons, key_sha256, coalesce(c.names, p.names) AS names,
         coalesce(c.issuer, p.issuer) AS issuer, coalesce(c.not_after, p.not_after) AS not_after
  FROM weir.findings f LEFT JOIN weir.past_certificates p USING (key)
  LEFT JOIN weir.certificates c ON tbs_sha256 = CASE WHEN issuance IS NOT NULL THEN decode(key, 'hex') END
  WHERE kind = 'certificate' AND coalesce(c.issuer, p.issuer) IS NOT NULL)";

}  // namespace

void apply_decision_to_history(Transaction& transaction, const std::vector<std::int64_t>& finding_ids,
                               model::FindingStatus status) {
  if (status == model::FindingStatus::undecided) return delete_history(transaction, finding_ids, {Trust::accepted});
  std::vector<policy::HistoryKey> keys;
  std::vector<HistoryAddition> additions;
  for (const Row& row : transaction.query(
           std::format("SELECT id, to_json(names), issuer, key_sha256 FROM ({}) f WHERE id = ANY($1::int8[])",
                       certificate_findings),
           finding_ids)) {
    const auto key_sha256 = row.is_null(3) ? std::nullopt : std::optional{model::to_hash(row.bytes(3))};
    for (policy::HistoryKey& key : policy::list_credential_keys(row.get_strings(1), row.text(2), key_sha256)) {
      additions.push_back({{key, Trust::accepted}, row.number(0)});
      keys.push_back(std::move(key));
    }
  }
  if (status == model::FindingStatus::dismissed) return add_history(transaction, additions);
  delete_history(transaction, finding_ids, {Trust::reported, Trust::baseline, Trust::accepted});
  delete_reported_keys(transaction, keys);
}

void rescore_certificates(Transaction& transaction, const model::TrustSettings& settings) {
  const Rows changed = transaction.query(
      "UPDATE weir.applied_settings SET issuers = $1 WHERE issuers IS DISTINCT FROM $1 RETURNING 1", settings.issuers);
  if (changed.empty() || settings.issuers.empty()) return;
  lock_findings(transaction);
  const std::string page_query = std::format(R"(
    SELECT id, key, score, name_score, to_json(name_reasons), issuer FROM ({}) f
    WHERE id > $1 AND issuer <> '' AND name_score IS NOT NULL AND coalesce(not_after > now(), true)
    ORDER BY id LIMIT $2)",
                                             certificate_findings);
  for (Rows page = transaction.query(page_query, 0, rescore_page_size); !page.empty();
       page = transaction.query(page_query, page.back().number(0), rescore_page_size)) {
    std::vector<FindingReport> reports;
    for (const Row& row : page) {
      model::Score name_score{row.number<int>(3), row.get_strings(4)};
      auto [score, reasons] = policy::rescore_certificate(settings, row.text(5), name_score);
      if (score == row.number<int>(2)) continue;
      reports.push_back(
          {.finding = {.kind = "certificate", .key = row.text(1), .score = score, .reasons = std::move(reasons)},
           .name_score = std::move(name_score),
           .mode = policy::MergeMode::replace});
    }
    write_findings(transaction, reports);
  }
}

}  // namespace weir::store
