#include "weir/policy/finding_policy.hpp"

#include <algorithm>
#include <format>

namespace weir::policy {
namespace {

constexpr int max_score = 100;
/// A rise of this many points reopens a dismissed finding, and alerts during a burst of siblings.
constexpr int significant_rise = 10;
/// A rise that ends below this score is routine, such as a log entry for a certificate that crt.sh had listed.
constexpr int min_reopen_score = 45;
/// A finding with this many siblings is part of a burst.
constexpr int min_sibling_burst_count = 3;

std::optional<std::string> find_reopen_reason(const FindingState& previous, const FindingState& current) {
  const int score = current.score.value;
  if (score > previous.score.value && score >= std::max(previous.decision_score + significant_rise, min_reopen_score))
    return std::format("new evidence raised its score from {} to {}", previous.decision_score, score);
  if (current.signals.technique_score > previous.signals.technique_score)
    return "new evidence: a stronger technique of imitation";
  for (const std::string& kind : current.signals.kinds) {
    if (!previous.signals.kinds.contains(kind)) return "new evidence: " + kind;
  }
  return std::nullopt;
}

bool is_new_or_reopened(const FindingState* previous, const FindingState& current) {
  return previous == nullptr || previous->reopen_count != current.reopen_count;
}

bool is_covered_by_sibling(const TargetThresholds& target, int score, const SiblingActivity& siblings) {
  return siblings.finding_count >= min_sibling_burst_count && siblings.max_alerted_score >= target.min_score &&
         score < *siblings.max_alerted_score + significant_rise;
}

}  // namespace

bool FindingPolicy::accepts_evidence(std::string_view kind) { return kind == "lookalike" || kind == "pattern"; }

model::AlertQueue FindingPolicy::get_alert_queue(std::string_view kind) {
  if (kind == "certificate" || kind == "host_change" || kind == "company_change") return model::AlertQueue::assets;
  return kind == "silence" || kind == "log_misbehaviour" ? model::AlertQueue::health : model::AlertQueue::third_party;
}

bool FindingPolicy::merge_update(std::string_view kind, FindingState& state, const FindingUpdate& update) {
  if (update.mode == MergeMode::replace) state.signals = {};
  state.signals.merge(update.signals);
  if (update.mode == MergeMode::append_reasons) {
    state.score.reasons.append_range(update.score.reasons);
    return false;
  }
  const Score& stored = accepts_evidence(kind) && state.name_score ? *state.name_score : state.score;
  if (update.mode == MergeMode::keep_highest && update.score.value <= stored.value) return false;
  state.score = update.score;
  state.name_score = update.name_score;
  return true;
}

void FindingPolicy::apply_evidence(FindingState& state, std::string_view subject,
                                   std::span<const model::Evidence> evidence) {
  if (!state.name_score) return;
  state.score = *state.name_score;
  for (const model::Evidence& item : evidence) {
    // A domain's age is also that of the names below it, but a provider's reputation is not its tenants'.
    if (item.domain != subject && !item.signal.empty()) continue;
    state.score.value = std::min(state.score.value + item.points, max_score);
    state.score.reasons.push_back(std::format("{} (+{})", item.reason, item.points));
    if (!item.signal.empty()) state.signals.kinds.insert(item.signal);
  }
}

std::optional<std::string> FindingPolicy::reopen_if_due(const FindingState& previous, FindingState& current) {
  if (current.status != model::FindingStatus::dismissed) return std::nullopt;
  std::optional<std::string> reason = find_reopen_reason(previous, current);
  if (reason) {
    current.status = model::FindingStatus::undecided;
    ++current.reopen_count;
  }
  return reason;
}

bool FindingPolicy::may_alert(const FindingState* previous, const FindingState& current) {
  return current.status != model::FindingStatus::dismissed &&
         (is_new_or_reopened(previous, current) || current.score.value > previous->score.value);
}

std::vector<AlertDecision> FindingPolicy::select_alerts(const FindingState* previous, const FindingState& current,
                                                        const SiblingActivity& siblings) const {
  if (!may_alert(previous, current)) return {};
  const int score = current.score.value;
  const int reported_score =
      !is_new_or_reopened(previous, current) && previous->has_pruned_alerts ? previous->score.value : -1;
  std::vector<AlertDecision> alerts;
  for (const TargetThresholds& target : targets_) {
    const bool is_urgent = score >= target.min_score;
    const int threshold = is_urgent ? target.min_score : target.digest_score;
    if (score < threshold || reported_score >= threshold) continue;
    alerts.push_back(
        {.target = target.target, .is_urgent = is_urgent && !is_covered_by_sibling(target, score, siblings)});
  }
  return alerts;
}

}  // namespace weir::policy
