#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weir::sim {

/// One issuance. Its certificates have the layout and size of real ones, and signatures that are noise.
struct Issuance {
  std::uint64_t number = 0;
  std::string common_name;
  /// Bytes, put into the certificate as they are.
  std::vector<std::string> names;
  /// The issuer's organisation, if it is not the usual one, and the issuance whose key it reuses.
  std::string authority;
  std::optional<std::uint64_t> key_of;
  /// It was valid for the first quarter of 2020.
  bool is_expired = false;

  /// What a log holds of the precertificate.
  [[nodiscard]] std::string tbs() const;
  [[nodiscard]] std::string precertificate() const;
  [[nodiscard]] std::string certificate() const;
};

/// Issuances with invented names under reserved domains.
struct Population {
  std::string watched_domain = "example.com";
  /// One issuance in this many is under `watched_domain`; 0 for none.
  std::uint64_t watched_every = 100;
  /// If set, the other issuances are for these, in turn.
  std::shared_ptr<const std::vector<std::string>> domains;

  [[nodiscard]] bool is_watched(std::uint64_t number) const {
    return watched_every != 0 && number % watched_every == 0;
  }
  [[nodiscard]] Issuance issuance(std::uint64_t number) const;
};

/// The issuing CA's certificate and its root's.
[[nodiscard]] const std::vector<std::string>& issuer_chain();
[[nodiscard]] std::string issuer_key();

}  // namespace weir::sim
