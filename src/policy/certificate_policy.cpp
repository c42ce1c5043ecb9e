#include "weir/policy/certificate_policy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/model/ct.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/words.hpp"

namespace weir::policy {
namespace {

constexpr int breach_score = 90;
constexpr int new_issuer_score = 80;
constexpr int new_name_score = 70;
/// For something new that may be routine. By default it goes to the periodic digest.
constexpr int uncertain_score = 45;
constexpr int imported_score = 10;
constexpr std::size_t max_listed_names = 5;
/// A CA may date `not_before` up to 48 hours before issuance.
constexpr std::int64_t max_backdating_seconds = 48L * 3600;

bool is_configured_issuer(const model::TrustSettings& settings, const std::string& issuer) {
  return std::ranges::any_of(settings.issuers, [&](const std::string& configured) {
    const std::string letters = model::letters_of(configured);
    const auto matches = [&](std::string_view text) { return model::begins_with_words(model::fold(text), letters); };
    return matches(issuer) || matches(model::attribute_of(issuer, "O")) || matches(model::attribute_of(issuer, "CN"));
  });
}

std::string format_names(std::span<const std::string> names) {
  const std::size_t count = std::min(names.size(), max_listed_names);
  return fmt::format("{}{}", fmt::join(names.first(count), ", "),
                     count < names.size() ? fmt::format(" and {} more", names.size() - count) : "");
}

void raise_score(Score& score, int value, std::string reason) {
  score.value = std::max(score.value, value);
  if (!std::ranges::contains(score.reasons, reason)) score.reasons.push_back(std::move(reason));
}

class Assessor {
 public:
  Assessor(const model::TrustSettings& settings, const WatchedCertificate& certificate,
           const CertificateHistory& history)
      : settings_{settings},
        certificate_{certificate},
        history_{history},
        is_baseline_{certificate.predates_watching()} {}

  CertificateAssessment compute_assessment(std::int64_t now) && {
    if (certificate_.timing.is_expired(now)) {
      if (is_baseline_) record_new_names();
      result_.score = {expired_score, {certificate_.match_reason, "it had expired when it was found"}};
      result_.name_score = result_.score;
    } else {
      result_.name_score = score_names(record_new_names());
      // A row of crt.sh may lack the issuer.
      const bool checks_issuers = !settings_.issuers.empty() && !(is_imported() && certificate_.issuer.empty());
      result_.score = !checks_issuers ? score_by_issuer_history()
                                      : rescore_certificate(settings_, certificate_.issuer, result_.name_score);
      record_baseline();
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_imported() const {
    return is_baseline_ && certificate_.timing.origin == CertificateOrigin::crtsh;
  }

  [[nodiscard]] bool is_trusted(const HistoryKey& key) const {
    return history_.contains({key, Trust::baseline}) || history_.contains({key, Trust::accepted});
  }

  /// A key that was merely in an earlier certificate proves nothing: a CA can certify any public key.
  [[nodiscard]] bool has_approved_key() const {
    const std::optional<model::Hash>& key = certificate_.key_sha256;
    return key && (settings_.keys.contains(*key) || history_.contains({make_public_key_key(*key), Trust::accepted}));
  }

  [[nodiscard]] bool has_trusted_key() const {
    return has_approved_key() || (certificate_.key_sha256 && is_trusted(make_public_key_key(*certificate_.key_sha256)));
  }

  void add_entry(HistoryKey key, Trust trust) {
    HistoryEntry entry{std::move(key), trust};
    if (!history_.contains(entry)) result_.history_additions.push_back(std::move(entry));
  }

  std::vector<std::string> record_new_names() {
    std::vector<std::string> new_names;
    std::set<std::string_view> visited;
    for (const std::string& name : certificate_.names) {
      HistoryEntry entry{make_name_key(name), Trust::reported};
      if (history_.contains(entry) || !visited.insert(name).second) continue;
      new_names.push_back(name);
      result_.history_additions.push_back(std::move(entry));
    }
    if (!new_names.empty()) result_.new_name = new_names.front();
    return new_names;
  }

  void record_baseline() {
    const bool is_breach = result_.score.value == breach_score;
    if (is_breach || (!is_baseline_ && settings_.issuers.empty())) return;
    const bool adds_key_to_baseline = is_baseline_ || result_.score.value < new_name_score;
    for (HistoryKey& key : list_credential_keys(certificate_.names, certificate_.issuer,
                                                adds_key_to_baseline ? certificate_.key_sha256 : std::nullopt)) {
      add_entry(std::move(key), Trust::baseline);
    }
  }

  [[nodiscard]] Score score_names(std::span<const std::string> new_names) const {
    if (is_imported()) return {imported_score, {"it existed before this domain was watched, says crt.sh"}};
    Score score{model::routine_certificate_score, {certificate_.match_reason}};
    if (new_names.empty()) return score;
    score.reasons.push_back("not seen before: " + format_names(new_names));
    if (has_trusted_key()) {
      raise_score(score, 0, "its key is one of ours");
    } else if (is_baseline_) {
      raise_score(score, uncertain_score, "it was logged before this domain was watched");
    } else if (certificate_.baseline.is_complete) {
      score.value = new_name_score;
    } else {
      raise_score(score, uncertain_score, "the domain has no baseline yet, so this may be routine");
    }
    return score;
  }

  Score score_by_issuer_history() {
    Score score = result_.name_score;
    std::vector<std::string> domains;
    std::vector<HistoryKey> unreported_keys;
    for (const std::string& domain : list_domains(certificate_.names)) {
      HistoryKey key = make_issuer_key(domain, certificate_.issuer);
      if (is_trusted(key)) continue;
      domains.push_back(domain);
      if (!history_.contains({key, Trust::reported})) unreported_keys.push_back(std::move(key));
    }
    if (domains.empty() || is_imported()) return score;

    const std::string authority = model::authority_of(certificate_.issuer);
    score.reasons.push_back(
        unreported_keys.empty()
            ? fmt::format("{} has not been accepted as an issuer for {}", authority, format_names(domains))
            : fmt::format("{} has not been seen to issue for {}", authority, format_names(domains)));
    if (has_approved_key()) {
      raise_score(score, 0, "its key is one of ours");
    } else if (is_baseline_) {
      raise_score(score, uncertain_score, "it was logged before this domain was watched");
    } else {
      const bool is_complete = certificate_.baseline.is_complete;
      if (!is_complete) raise_score(score, 0, "the domain has no baseline yet, so this may be routine");
      raise_score(score, is_complete || !unreported_keys.empty() ? new_issuer_score : uncertain_score,
                  "dismiss this finding to accept the issuer");
      for (HistoryKey& key : unreported_keys) add_entry(std::move(key), Trust::reported);
    }
    return score;
  }

  const model::TrustSettings& settings_;
  const WatchedCertificate& certificate_;
  const CertificateHistory& history_;
  bool is_baseline_;
  CertificateAssessment result_;
};

}  // namespace

bool CertificateTiming::is_expired(std::int64_t now) const {
  if (!not_after || *not_after >= now) return false;
  return origin != CertificateOrigin::log_tail || not_after < logged_at;
}

bool WatchedCertificate::predates_watching() const {
  const std::optional<std::int64_t>& since = baseline.watched_since;
  if (!since || timing.origin == CertificateOrigin::log_tail || timing.not_before >= since) return false;
  if (timing.logged_at) return *timing.logged_at < *since;
  return timing.not_before && *timing.not_before + max_backdating_seconds < *since;
}

bool WatchedCertificate::proves_late_issuance(bool is_precertificate) const {
  if (predates_watching() || !baseline.watched_since) return false;
  return is_precertificate || timing.not_before >= *baseline.watched_since - max_backdating_seconds;
}

CertificateAssessment assess_certificate(const model::TrustSettings& settings, const WatchedCertificate& certificate,
                                         const CertificateHistory& history, std::int64_t now) {
  return Assessor{settings, certificate, history}.compute_assessment(now);
}

Score rescore_certificate(const model::TrustSettings& settings, const std::string& issuer, Score name_score) {
  if (!is_configured_issuer(settings, issuer))
    raise_score(name_score, breach_score,
                fmt::format("its issuer, {}, is not one of ours", model::authority_of(issuer)));
  return name_score;
}

}  // namespace weir::policy
