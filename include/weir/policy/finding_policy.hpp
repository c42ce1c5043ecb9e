#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/alert.hpp"
#include "weir/model/finding.hpp"

/// The rules for scoring, reopening and alerting, as pure functions.
namespace weir::policy {

using model::Score;

/// The part of a stored finding that the rules read or change.
struct FindingState {
  Score score;
  /// What the names alone score, before evidence or the issuer.
  std::optional<Score> name_score;
  model::Signals signals;
  model::FindingStatus status = model::FindingStatus::undecided;
  /// `score` at the last decision.
  int decision_score = 0;
  int reopen_count = 0;
  /// Retention has deleted delivered alerts, so their absence does not prove that none was sent.
  bool has_pruned_alerts = false;
};

enum class MergeMode : std::uint8_t {
  keep_highest,
  replace,
  /// Appends the reasons to an existing finding, and keeps its score.
  append_reasons,
};

/// One observation of a finding.
struct FindingUpdate {
  Score score;
  std::optional<Score> name_score;
  model::Signals signals;
  MergeMode mode = MergeMode::keep_highest;
};

struct TargetThresholds {
  std::string target;
  int min_score = 0;
  int digest_score = 0;
};

/// The other findings under a finding's parent domain, within `sibling_window`.
struct SiblingActivity {
  int finding_count = 0;
  /// The highest score among those that are undecided and have an urgent alert.
  std::optional<int> max_alerted_score;
};
inline constexpr std::chrono::hours sibling_window{1};

struct AlertDecision {
  std::string target;
  /// False for an alert that waits for the periodic digest.
  bool is_urgent = false;

  bool operator==(const AlertDecision&) const = default;
};

class FindingPolicy {
 public:
  explicit FindingPolicy(std::vector<TargetThresholds> targets) : targets_{std::move(targets)} {}

  /// Whether findings of `kind` are about a third party's name, and gain points from `model::Evidence`.
  [[nodiscard]] static bool accepts_evidence(std::string_view kind);
  [[nodiscard]] static model::AlertQueue get_alert_queue(std::string_view kind);

  /// Returns true if the score of `update` superseded that of `state`.
  static bool merge_update(std::string_view kind, FindingState& state, const FindingUpdate& update);
  /// Recomputes `state.score` from `state.name_score` and whichever of `evidence` applies to `subject`.
  static void apply_evidence(FindingState& state, std::string_view subject, std::span<const model::Evidence> evidence);
  /// Reopens `current` if it is dismissed and has new evidence, and returns the reason.
  static std::optional<std::string> reopen_if_due(const FindingState& previous, FindingState& current);

  /// False if `select_alerts` would return nothing for any target. `previous` is null for a new finding.
  [[nodiscard]] static bool may_alert(const FindingState* previous, const FindingState& current);
  /// The caller drops alerts that it has already stored.
  [[nodiscard]] std::vector<AlertDecision> select_alerts(const FindingState* previous, const FindingState& current,
                                                         const SiblingActivity& siblings = {}) const;

 private:
  std::vector<TargetThresholds> targets_;
};

}  // namespace weir::policy
