#include "weir/model/dns_name.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include <unicode/bytestream.h>
#include <unicode/idna.h>

#include "weir/model/text.hpp"

namespace weir::model {
namespace {

bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '_' || c == '*';
}

bool is_printable_ascii(char c) { return c >= ' ' && c <= '~'; }

const icu::IDNA& idna() {
  static const std::unique_ptr<const icu::IDNA> instance = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<const icu::IDNA> made{
        icu::IDNA::createUTS46Instance(UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE, status)};
    if (U_FAILURE(status) != 0) throw std::runtime_error{"ICU has no IDNA data"};
    return made;
  }();
  return *instance;
}

std::string readable_label(std::string_view label) {
  const auto ascii = to_ascii_name(label);
  return ascii && std::ranges::all_of(*ascii, is_printable_ascii) ? *ascii : std::string{unknown_label};
}

void append_reading(std::string_view raw, std::vector<std::string>& names) {
  std::string name;
  for (std::string_view rest = trim(raw); !rest.empty();) name += readable_label(take_until(rest, '.')) + '.';
  name.erase(name.find_last_not_of('.') + 1);
  if (!name.empty()) names.push_back(std::move(name));
}

}  // namespace

std::optional<std::string> to_ascii_name(std::string_view name) {
  if (is_ascii(name)) return to_lower_ascii(name);
  // Only the spelling matters here. Callers have rules of their own for lengths, hyphens and dots.
  constexpr std::uint32_t tolerated = UIDNA_ERROR_EMPTY_LABEL | UIDNA_ERROR_LEADING_HYPHEN |
                                      UIDNA_ERROR_TRAILING_HYPHEN | UIDNA_ERROR_HYPHEN_3_4 |
                                      UIDNA_ERROR_LABEL_TOO_LONG | UIDNA_ERROR_DOMAIN_NAME_TOO_LONG;
  std::string ascii;
  icu::StringByteSink<std::string> sink{&ascii};
  icu::IDNAInfo info;
  UErrorCode status = U_ZERO_ERROR;
  idna().nameToASCII_UTF8({name.data(), static_cast<std::int32_t>(name.size())}, sink, info, status);
  if (U_FAILURE(status) != 0 || (info.getErrors() & ~tolerated) != 0) return std::nullopt;
  return ascii;
}

std::string to_unicode_name(std::string_view name) {
  std::string unicode;
  icu::StringByteSink<std::string> sink{&unicode};
  icu::IDNAInfo info;
  UErrorCode status = U_ZERO_ERROR;
  idna().nameToUnicodeUTF8({name.data(), static_cast<std::int32_t>(name.size())}, sink, info, status);
  return unicode;
}

std::string_view host_of(std::string_view text) {
  if (const auto scheme = text.find("://"); scheme < text.find('/')) text.remove_prefix(scheme + 3);
  text = text.substr(0, text.find('/'));
  text.remove_prefix(text.rfind('@') + 1);
  return text.substr(0, text.find(':'));
}

void append_readings(std::string_view raw, std::vector<std::string>& names) {
  if (!raw.empty() && raw.back() != '.' && std::ranges::all_of(raw, is_plain)) {
    names.emplace_back(raw);
    return;
  }
  append_reading(raw, names);
  if (const auto nul = raw.find('\0'); nul != std::string_view::npos) append_reading(raw.substr(0, nul), names);
  if (raw.contains('/')) append_reading(host_of(raw), names);
}

bool is_host_name(std::string_view name) {
  const auto last_dot = name.rfind('.');
  return last_dot != std::string_view::npos && !parse_unsigned(name.substr(last_dot + 1)) &&
         std::ranges::all_of(name, [](char c) { return is_plain(c) || c == unknown_label.front(); });
}

}  // namespace weir::model
