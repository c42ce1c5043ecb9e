#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/certificate.hpp"
#include "weir/model/finding.hpp"
#include "weir/policy/certificate_history.hpp"

/// Scores certificates for watched names, and decides what each adds to the history.
namespace weir::policy {

using model::Score;

/// The highest score of a certificate that had expired, for any kind of finding.
inline constexpr int expired_score = 10;

enum class CertificateOrigin : std::uint8_t {
  /// A log appended it while weir was following that log.
  log_tail,
  /// A log already held it at the first tree head that weir saw.
  log_history,
  crtsh,
};

/// Times are in seconds since 1970.
struct CertificateTiming {
  CertificateOrigin origin = CertificateOrigin::log_tail;
  std::optional<std::int64_t> logged_at;
  std::optional<std::int64_t> not_before;
  std::optional<std::int64_t> not_after;

  /// False for a certificate that was valid when a followed log appended it, however late it is read.
  [[nodiscard]] bool is_expired(std::int64_t now) const;
};

struct DomainBaseline {
  /// When the first of the certificate's names began to be watched.
  std::optional<std::int64_t> watched_since;
  /// The earlier certificates of all its watched domains are known.
  bool is_complete = false;
};

struct WatchedCertificate {
  /// The watched ones among its names.
  std::vector<std::string> names;
  std::string match_reason;
  std::string issuer;
  /// crt.sh does not list keys.
  std::optional<model::Hash> key_sha256;
  CertificateTiming timing;
  DomainBaseline baseline;

  [[nodiscard]] bool predates_watching() const;
  /// Whether this log entry disproves crt.sh's claim that the certificate predates watching. Anyone may submit an old
  /// certificate to another log, but a precertificate is logged at issuance.
  [[nodiscard]] bool proves_late_issuance(bool is_precertificate) const;
};

struct CertificateAssessment {
  Score score;
  /// The part of `score` that does not depend on the issuer.
  Score name_score;
  /// The first name that is not in the history.
  std::optional<std::string> new_name;
  std::vector<HistoryEntry> history_additions;
};

[[nodiscard]] CertificateAssessment assess_certificate(const model::TrustSettings& settings,
                                                       const WatchedCertificate& certificate,
                                                       const CertificateHistory& history, std::int64_t now);

/// The score of an unexpired certificate under a non-empty `settings.issuers`.
[[nodiscard]] Score rescore_certificate(const model::TrustSettings& settings, const std::string& issuer,
                                        Score name_score);

}  // namespace weir::policy
