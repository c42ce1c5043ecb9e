#include "alert_writer.hpp"

#include <algorithm>
#include <map>

namespace weir::store {
namespace {

using ActivityByDomain = std::map<std::string, policy::SiblingActivity>;

std::vector<policy::TargetThresholds> read_thresholds(Transaction& transaction) {
  std::vector<policy::TargetThresholds> targets;
  for (const Row& row :
       transaction.query("SELECT name, min(min_score), min(digest_score) FROM weir.alert_targets GROUP BY name")) {
    targets.push_back({.target = row.text(0), .min_score = row.number<int>(1), .digest_score = row.number<int>(2)});
  }
  return targets;
}

/// Each of `transitions` counts the others under its parent domain as siblings too.
ActivityByDomain read_sibling_activity(Transaction& transaction, const std::vector<FindingTransition>& transitions) {
  ActivityByDomain activity;
  std::vector<std::string> domains;
  std::vector<std::int64_t> ids;
  for (const FindingTransition& transition : transitions) {
    if (!transition.parent_domain) continue;
    ids.push_back(transition.id);
    const auto [entry, is_first] = activity.try_emplace(*transition.parent_domain);
    if (is_first) domains.push_back(entry->first);
    entry->second.finding_count += is_first ? 0 : 1;
  }
  if (domains.empty()) return activity;
  for (const Row& row : transaction.query(R"(
         SELECT parent_domain, count(DISTINCT finding), max(CASE WHEN urgent THEN (
                  SELECT score FROM weir.findings f WHERE f.id = finding AND status = 'new') END)
         FROM weir.alerts WHERE parent_domain = ANY($1::text[]) AND raised_at > now() - $2::int8 * interval '1h'
           AND finding <> ALL($3::int8[])
         GROUP BY parent_domain)",
                                          domains, policy::sibling_window.count(), ids)) {
    policy::SiblingActivity& siblings = activity.at(row.text(0));
    siblings.finding_count += row.number<int>(1);
    siblings.max_alerted_score = row.get_optional_number<int>(2);
  }
  return activity;
}

}  // namespace

void raise_alerts(Transaction& transaction, std::vector<FindingTransition> transitions) {
  if (transitions.empty()) return;
  std::vector<policy::TargetThresholds> targets = read_thresholds(transaction);
  if (targets.empty()) return;
  const policy::FindingPolicy finding_policy{std::move(targets)};
  ActivityByDomain activity = read_sibling_activity(transaction, transitions);

  // Highest score first, so that it is the one that alerts for a burst of siblings.
  std::ranges::stable_sort(transitions, std::greater{},
                           [](const FindingTransition& transition) { return transition.current->score.value; });
  Columns<6> rows;
  for (const auto& [id, queue, parent_domain, previous, current] : transitions) {
    policy::SiblingActivity no_siblings;
    policy::SiblingActivity& siblings = parent_domain ? activity.at(*parent_domain) : no_siblings;
    for (const auto& [target, is_urgent] : finding_policy.select_alerts(previous, *current, siblings)) {
      rows.add(id, target, current->reopen_count, is_urgent, std::to_underlying(queue), parent_domain);
      if (is_urgent && siblings.max_alerted_score < current->score.value)
        siblings.max_alerted_score = current->score.value;
    }
  }
  if (rows.empty()) return;
  transaction.query(R"(
    INSERT INTO weir.alerts (finding, target, reopenings, urgent, queue, parent_domain)
    SELECT * FROM unnest($1::int8[], $2::text[], $3::int[], $4::bool[], $5::int2[], $6::text[])
    ON CONFLICT DO NOTHING)",
                    rows);
}

}  // namespace weir::store
