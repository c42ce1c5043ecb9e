#include "weir/policy/finding_policy.hpp"

#include <gmock/gmock.h>

namespace weir::policy {
namespace {

using model::FindingStatus;
using testing::ElementsAre;
using testing::IsEmpty;

FindingPolicy make_policy() { return FindingPolicy{{{.target = "chat", .min_score = 70, .digest_score = 45}}}; }
auto is_one_alert(bool is_urgent) { return ElementsAre(AlertDecision{"chat", is_urgent}); }

FindingState make_dismissed_lookalike(int score) {
  return {.score = {score},
          .name_score = Score{score},
          .signals = {.technique_score = 75, .kinds = {"a lure word beside the brand"}},
          .status = FindingStatus::dismissed,
          .decision_score = score};
}

std::optional<std::string> get_reopen_reason(const FindingState& previous, const FindingUpdate& update,
                                             const std::vector<model::Evidence>& evidence = {}) {
  FindingState current = previous;
  FindingPolicy::merge_update("lookalike", current, update);
  FindingPolicy::apply_evidence(current, "tenant.provider.test", evidence);
  return FindingPolicy::reopen_if_due(previous, current);
}

TEST(FindingPolicy, ANewKindOfEvidenceReopensAtAnyScoreAndARenewalNever) {
  const FindingState dismissed = make_dismissed_lookalike(100);
  EXPECT_FALSE(get_reopen_reason(dismissed, {.score = {100}, .signals = dismissed.signals}));
  EXPECT_EQ(get_reopen_reason(dismissed, {.signals = {.kinds = {"a lure word in another label"}}}),
            "new evidence: a lure word in another label");
  EXPECT_EQ(get_reopen_reason(dismissed, {.signals = {.technique_score = 85}}),
            "new evidence: a stronger technique of imitation");
  EXPECT_EQ(
      get_reopen_reason(dismissed, {}, {{.domain = "tenant.provider.test", .points = 25, .signal = "detections"}}),
      "new evidence: detections");
}

TEST(FindingPolicy, AProvidersAgeCountsForItsTenantsButItsReputationDoesNot) {
  const FindingState dismissed = make_dismissed_lookalike(60);
  EXPECT_FALSE(get_reopen_reason(dismissed, {}, {{.domain = "provider.test", .points = 25, .signal = "detections"}}));
  EXPECT_FALSE(get_reopen_reason(dismissed, {}, {{.domain = "provider.test", .points = 5}}));
  EXPECT_EQ(get_reopen_reason(dismissed, {}, {{.domain = "provider.test", .points = 25}}),
            "new evidence raised its score from 60 to 85");
}

TEST(FindingPolicy, AlertsForANewRisingOrReopenedFindingAtTheTargetsThresholds) {
  const FindingPolicy policy = make_policy();
  EXPECT_THAT(policy.select_alerts(nullptr, {.score = {44}}), IsEmpty());
  EXPECT_THAT(policy.select_alerts(nullptr, {.score = {45}}), is_one_alert(false));
  const FindingState previous{.score = {70}};
  EXPECT_THAT(policy.select_alerts(nullptr, previous), is_one_alert(true));
  EXPECT_THAT(policy.select_alerts(&previous, previous), IsEmpty());
  EXPECT_THAT(policy.select_alerts(&previous, {.score = {70}, .reopen_count = 1}), is_one_alert(true));
  EXPECT_THAT(policy.select_alerts(&previous, {.score = {75}, .status = FindingStatus::dismissed}), IsEmpty());
}

TEST(FindingPolicy, PrunedAlertsAreNotRaisedAgainButAHigherThresholdStillAlerts) {
  const FindingState previous{.score = {55}, .has_pruned_alerts = true};
  EXPECT_THAT(make_policy().select_alerts(&previous, {.score = {60}}), IsEmpty());
  EXPECT_THAT(make_policy().select_alerts(&previous, {.score = {70}}), is_one_alert(true));
}

TEST(FindingPolicy, OnlyASiblingBurstWithAnUndecidedAlertOfSimilarScoreGoesToTheDigest) {
  const auto select_alerts = [](int score, const SiblingActivity& siblings) {
    return make_policy().select_alerts(nullptr, {.score = {score}}, siblings);
  };
  EXPECT_THAT(select_alerts(79, {.finding_count = 3, .max_alerted_score = 70}), is_one_alert(false));
  EXPECT_THAT(select_alerts(80, {.finding_count = 3, .max_alerted_score = 70}), is_one_alert(true));
  EXPECT_THAT(select_alerts(70, {.finding_count = 2, .max_alerted_score = 70}), is_one_alert(true));
  EXPECT_THAT(select_alerts(70, {.finding_count = 500}), is_one_alert(true));
  EXPECT_THAT(select_alerts(70, {.finding_count = 500, .max_alerted_score = 65}), is_one_alert(true));
}

}  // namespace
}  // namespace weir::policy
