#include "certificate_history.hpp"

#include <algorithm>
#include <ranges>

namespace weir::store {
namespace {

std::string_view get_trust_name(policy::Trust trust) { return policy::trust_names.at(std::to_underlying(trust)); }

Columns<2> make_key_columns(const auto& keys) {
  Columns<2> columns;
  for (const auto& [attribute, value] : keys) columns.add(attribute, value);
  return columns;
}

}  // namespace

policy::CertificateHistory read_history(Transaction& transaction, const std::set<policy::HistoryKey>& keys) {
  policy::CertificateHistory history;
  if (keys.empty()) return history;
  // OFFSET keeps the subquery an index probe for each key, whatever the planner estimates.
  for (const Row& row : transaction.query(R"(
         SELECT attribute, value, trust FROM unnest($1::text[], $2::text[]) AS k (attribute, value), LATERAL (
           SELECT trust FROM weir.certificate_history h WHERE (h.attribute, h.value) = (k.attribute, k.value) OFFSET 0) h)",
                                          make_key_columns(keys))) {
    const auto trust = std::ranges::find(policy::trust_names, row.text(2)) - policy::trust_names.begin();
    history.insert({{row.text(0), row.text(1)}, static_cast<policy::Trust>(trust)});
  }
  return history;
}

void add_history(Transaction& transaction, const std::vector<HistoryAddition>& additions) {
  if (additions.empty()) return;
  Columns<4> rows;
  for (const auto& [entry, finding_id] : additions)
    rows.add(entry.key.attribute, entry.key.value, get_trust_name(entry.trust), finding_id);
  transaction.query(R"(
    INSERT INTO weir.certificate_history SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::int8[])
    ON CONFLICT DO NOTHING)",
                    rows);
}

void delete_history(Transaction& transaction, const std::vector<std::int64_t>& finding_ids,
                    const std::vector<policy::Trust>& trust_levels) {
  if (finding_ids.empty()) return;
  transaction.query("DELETE FROM weir.certificate_history WHERE finding = ANY($1::int8[]) AND trust = ANY($2::text[])",
                    finding_ids, trust_levels | std::views::transform(get_trust_name) | std::ranges::to<std::vector>());
}

void delete_reported_keys(Transaction& transaction, const std::vector<policy::HistoryKey>& keys) {
  transaction.query(R"(
    DELETE FROM weir.certificate_history
    WHERE (attribute, value, trust) IN (SELECT *, 'reported' FROM unnest($1::text[], $2::text[])))",
                    make_key_columns(keys));
}

}  // namespace weir::store
