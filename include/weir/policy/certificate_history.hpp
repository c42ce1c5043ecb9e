#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "weir/model/bytes.hpp"

namespace weir::policy {

/// Why a name, issuer or key is in the history.
enum class Trust : std::uint8_t {
  /// It has been reported once. This confers no trust.
  reported,
  /// Its certificate was logged before the domain was watched, or has an issuer in `watch.issuers`.
  baseline,
  /// An operator dismissed its certificate's finding.
  accepted,
};
inline constexpr std::array trust_names{"reported", "baseline", "accepted"};

struct HistoryKey {
  /// "name", "issuer" or "key".
  std::string attribute;
  std::string value;

  auto operator<=>(const HistoryKey&) const = default;
};

struct HistoryEntry {
  HistoryKey key;
  Trust trust = Trust::reported;

  auto operator<=>(const HistoryEntry&) const = default;
};

/// The names, issuers and keys of earlier certificates for watched domains.
using CertificateHistory = std::set<HistoryEntry>;

[[nodiscard]] HistoryKey make_name_key(const std::string& name);
/// An issuer is trusted for one registrable `domain` at a time, and is identified by its organisation.
[[nodiscard]] HistoryKey make_issuer_key(std::string_view domain, const std::string& issuer);
[[nodiscard]] HistoryKey make_public_key_key(const model::Hash& key_sha256);

/// The registrable domains of `names`.
[[nodiscard]] std::set<std::string> list_domains(std::span<const std::string> names);
/// The issuer's key for each of those domains, and the public key's.
[[nodiscard]] std::vector<HistoryKey> list_credential_keys(std::span<const std::string> names,
                                                           const std::string& issuer,
                                                           const std::optional<model::Hash>& key_sha256);

}  // namespace weir::policy
