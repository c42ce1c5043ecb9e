#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/bytes.hpp"
#include "weir/model/der.hpp"

namespace weir::model {

/// One issuance: what a precertificate and its final certificate have in common.
struct Certificate {
  Hash tbs_sha256{};
  std::vector<std::string> names;
  std::string issuer;
  std::string serial;
  Hash key_sha256{};
  std::optional<std::int64_t> not_before;
  std::optional<std::int64_t> not_after;
};

/// `watch.issuers` and `watch.keys`.
struct TrustSettings {
  std::vector<std::string> issuers;
  std::set<Hash> keys;
};

struct CertificateNames {
  /// DNS names, then common names that are host names. May repeat.
  std::vector<std::string> names;
  /// Set if some names could not be read.
  std::string damage;
};

/// The parts of a TBSCertificate, undecoded.
struct TbsFields {
  der::Element whole;
  der::Element serial;
  der::Element algorithm;
  der::Element issuer;
  der::Element validity;
  der::Element subject;
  der::Element key;
  /// What follows the key: unique identifiers and the extensions.
  std::string_view tail;
};

/// Finds the parts of a TBSCertificate and decodes only those that are asked for. It takes whatever has the right
/// outline, since logs hold certificates that strict parsers refuse. The bytes must outlive it.
class TbsCertificate {
 public:
  /// These throw `Malformed`.
  explicit TbsCertificate(std::string_view tbs);
  [[nodiscard]] static TbsCertificate of_certificate(std::string_view certificate);

  /// Replaces the content of `out`, so that a caller can reuse its storage.
  void read_names(CertificateNames& out) const;
  [[nodiscard]] Certificate describe(const std::vector<std::string>& names) const;
  [[nodiscard]] const TbsFields& fields() const { return fields_; }

 private:
  [[nodiscard]] Hash issuance_hash() const;

  TbsFields fields_;
};

}  // namespace weir::model
