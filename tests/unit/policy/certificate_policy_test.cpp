#include "weir/policy/certificate_policy.hpp"

#include <gmock/gmock.h>

namespace weir::policy {
namespace {

using enum CertificateOrigin;

constexpr std::int64_t day = 86'400;
constexpr std::int64_t watched_since = 1000 * day;
constexpr std::int64_t now = watched_since + (30 * day);
constexpr CertificateTiming live{.logged_at = now};
constexpr CertificateTiming imported{.origin = crtsh, .logged_at = watched_since - day};

class CertificatePolicy : public testing::Test {
 protected:
  int assess(const std::string& authority, const std::string& key, const CertificateTiming& timing = live,
             const std::string& name = "www.example.com") {
    const CertificateAssessment assessment =
        assess_certificate(settings,
                           {.names = {name},
                            .issuer = "O=" + authority,
                            .key_sha256 = model::sha256({key}),
                            .timing = timing,
                            .baseline = {.watched_since = watched_since, .is_complete = has_baseline}},
                           history, now);
    history.insert_range(assessment.history_additions);
    return assessment.score.value;
  }

  model::TrustSettings settings;
  CertificateHistory history;
  bool has_baseline = true;
};

TEST_F(CertificatePolicy, OnlyAConfiguredOrAcceptedKeyExcusesANewIssuerAndNoneMakesItTrusted) {
  assess("Usual", "baseline key", imported);
  EXPECT_EQ(assess("Usual", "routine key"), 30);
  EXPECT_EQ(assess("Stranger", "routine key"), 80);
  EXPECT_EQ(assess("Stranger", "baseline key"), 80);
  settings.keys = {model::sha256({"configured key"})};
  history.insert({make_public_key_key(model::sha256({"accepted key"})), Trust::accepted});
  EXPECT_EQ(assess("Other", "configured key"), 30);
  EXPECT_EQ(assess("Other", "accepted key"), 30);
  EXPECT_EQ(assess("Other", "another key"), 80);
}

TEST_F(CertificatePolicy, ABaselineKeyExcusesANewNameButARoutineOneDoesNot) {
  assess("Usual", "baseline key", imported);
  assess("Usual", "routine key");
  EXPECT_EQ(assess("Usual", "baseline key", live, "a.example.com"), 30);
  EXPECT_EQ(assess("Usual", "routine key", live, "b.example.com"), 70);
}

TEST_F(CertificatePolicy, WhatMayHaveBeenLoggedAfterWatchingBeganIsNeverBaseline) {
  for (const CertificateTiming& timing :
       std::initializer_list<CertificateTiming>{{.origin = crtsh, .logged_at = watched_since, .not_before = 0},
                                                {.origin = crtsh, .not_before = watched_since - day},
                                                {.origin = crtsh},
                                                {.origin = log_history, .logged_at = watched_since + 1},
                                                {.origin = log_tail, .logged_at = 0}}) {
    EXPECT_EQ(assess("Stranger", "key", timing), 80);
  }
  EXPECT_EQ(assess("Stranger", "key", {.origin = crtsh, .not_before = watched_since - (3 * day)}), 10);
}

TEST_F(CertificatePolicy, WithoutABaselineTheFirstCertificateFromEachIssuerAlertsOnce) {
  has_baseline = false;
  EXPECT_EQ(assess("First", "a"), 80);
  EXPECT_EQ(assess("First", "b"), 45);
  EXPECT_EQ(assess("Second", "b"), 80);
}

TEST_F(CertificatePolicy, AnExpiredCertificateAlertsOnlyIfItWasValidWhenAFollowedLogTookIt) {
  settings.issuers = {"Usual"};
  EXPECT_EQ(assess("Stranger", "a", {.origin = log_history, .logged_at = now - (9 * day), .not_after = now - day}), 10);
  EXPECT_EQ(assess("Stranger", "a", {.logged_at = now, .not_after = now - day}), 10);
  EXPECT_EQ(assess("Stranger", "a", {.logged_at = now - (9 * day), .not_after = now - day}), 90);
}

TEST_F(CertificatePolicy, ABreachOrAnExpiredCertificateTeachesNoIssuer) {
  assess("Old", "a", {.origin = log_history, .logged_at = 0, .not_after = day});
  settings.issuers = {"Usual"};
  EXPECT_EQ(assess("Stranger", "b", imported), 90);
  EXPECT_EQ(assess("Usual", "c"), 30);
  settings.issuers.clear();
  EXPECT_EQ(assess("Old", "d"), 80);
  EXPECT_EQ(assess("Stranger", "d"), 80);
  EXPECT_EQ(assess("Usual", "d"), 30);
}

}  // namespace
}  // namespace weir::policy
