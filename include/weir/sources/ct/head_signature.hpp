#pragma once

#include <memory>
#include <string_view>

#include "weir/model/ct.hpp"

struct evp_pkey_st;

namespace weir::sources::ct {

/// A log's public key.
class HeadVerifier {
 public:
  /// Takes a DER SubjectPublicKeyInfo. Throws `Malformed`.
  explicit HeadVerifier(std::string_view key);

  /// Throws `Malformed` unless `signature`, a DigitallySigned structure, is this log's over `head`.
  void verify(const model::TreeHead& head, std::string_view signature) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace weir::sources::ct
