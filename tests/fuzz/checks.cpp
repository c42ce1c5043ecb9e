#include "fuzz/checks.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <set>

#include <unicode/ustring.h>

namespace weir::fuzz {

void require(bool holds, std::string_view invariant) {
  if (holds) return;
  std::cerr << "Broken invariant: " << invariant << '\n';
  std::abort();
}

bool is_text(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  return status != U_INVALID_CHAR_FOUND && !bytes.contains('\0');
}

void check_names(std::span<const std::string> names) {
  const auto is_allowed = [](char c) { return c >= ' ' && c <= '~' && (c < 'A' || c > 'Z'); };
  for (const std::string& name : names) {
    require(!name.empty() && !name.ends_with('.'), "a name is not empty and has no final dot");
    require(std::ranges::all_of(name, is_allowed), "a name is printable ASCII in lower case");
  }
}

void check_certificate(const model::TbsCertificate& tbs) {
  model::CertificateNames found;
  tbs.read_names(found);
  check_names(found.names);
  require(is_text(found.damage), "the account of damage is text");
  const model::Certificate certificate = tbs.describe(found.names);
  require(is_text(certificate.issuer), "the issuer is text");
  const std::set<std::string_view> distinct{found.names.begin(), found.names.end()};
  require(certificate.names.size() == distinct.size(), "a certificate has each name once");
}

}  // namespace weir::fuzz
