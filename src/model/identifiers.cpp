#include "weir/model/identifiers.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>

#include <boost/algorithm/string/erase.hpp>
#include <boost/asio/ip/address.hpp>
#include <fmt/format.h>
#include <libpsl.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "weir/model/dns_name.hpp"
#include "weir/model/text.hpp"

namespace weir::model {
namespace {

namespace ip = boost::asio::ip;

constexpr std::size_t max_domain = 253;
constexpr std::size_t company_id_size = 8;

/// The system's, which is kept up to date, unless the library's own is newer.
const psl_ctx_t* suffix_list() {
  static const psl_ctx_t* const list = psl_latest(nullptr);
  return list;
}

std::optional<ip::address> parse_address(std::string_view text) {
  if (text.find_first_not_of("0123456789abcdefABCDEF.:") != std::string_view::npos) return std::nullopt;
  boost::system::error_code error;
  const ip::address address = ip::make_address(text, error);
  return error ? std::nullopt : std::optional{address};
}

template <class Address>
std::optional<std::string> network_of(const Address& address, std::uint64_t prefix) {
  auto bytes = address.to_bytes();
  const std::size_t bits = 8 * bytes.size();
  if (prefix >= bits) return prefix == bits ? std::optional{address.to_string()} : std::nullopt;
  for (std::size_t bit = prefix; bit < bits; ++bit)
    bytes.at(bit / 8) &= static_cast<unsigned char>(~(0x80U >> (bit % 8)));
  return fmt::format("{}/{}", Address{bytes}.to_string(), prefix);
}

}  // namespace

std::optional<std::string> to_domain(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  std::optional<std::string> name = is_ascii(text) ? to_lower_ascii(text) : to_ascii_name(text);
  const bool sound = name && name->size() <= max_domain && is_host_name(*name) && !name->starts_with('.') &&
                     name->find_first_of("*?") == std::string::npos && !name->contains("..");
  return sound ? name : std::nullopt;
}

std::optional<std::string> registered_domain(const std::string& domain) {
  std::optional<std::string> longer;
  for (std::string_view rest = domain; !rest.empty(); take_until(rest, '.')) {
    std::string suffix{rest};
    if (psl_is_public_suffix2(suffix_list(), suffix.c_str(), PSL_TYPE_ICANN) != 0) break;
    longer = std::move(suffix);
  }
  return longer;
}

std::string_view owner_domain(std::string_view name) {
  if (name.starts_with("*.")) name.remove_prefix(2);
  const std::string terminated{name};
  const char* owned = psl_registrable_domain(suffix_list(), terminated.c_str());
  return owned == nullptr ? name : name.substr(static_cast<std::size_t>(owned - terminated.c_str()));
}

bool is_registrable(const std::string& domain) {
  return psl_registrable_domain(suffix_list(), domain.c_str()) == domain.c_str();
}

bool has_listed_suffix(const std::string& domain) {
  return psl_is_public_suffix2(suffix_list(), &domain[domain.rfind('.') + 1], PSL_TYPE_ANY | PSL_TYPE_NO_STAR_RULE) !=
         0;
}

bool is_within(std::string_view name, std::string_view domain) {
  return name.ends_with(domain) && (name.size() == domain.size() || name[name.size() - domain.size() - 1] == '.');
}

std::optional<std::string> to_address(std::string_view text) {
  const auto address = parse_address(text);
  return address ? std::optional{address->to_string()} : std::nullopt;
}

std::optional<std::string> to_network(std::string_view text) {
  if (!text.contains('/')) return to_address(text);
  const auto address = parse_address(trim(take_until(text, '/')));
  const auto prefix = parse_unsigned(trim(text));
  if (!address || !prefix) return std::nullopt;
  return address->is_v4() ? network_of(address->to_v4(), *prefix) : network_of(address->to_v6(), *prefix);
}

bool network_holds(std::string_view network, const std::string& address) {
  return to_network(address + std::string{network.substr(std::min(network.find('/'), network.size()))}) == network;
}

std::optional<std::int64_t> parse_time(std::string_view text) {
  const std::string whole = to_lower_ascii(text);
  for (const char* format : {"%Ft%T", "%F %T", "%Ft%R", "%F %R", "%F"}) {
    std::tm fields{};
    const char* rest = strptime(whole.c_str(), format, &fields);
    if (rest == nullptr) continue;
    if (*rest == '.') rest += std::strspn(rest, ".0123456789");
    std::tm zone{};
    const bool is_utc = *rest == '\0' || trim(rest) == "z" || trim(rest) == "utc";
    const int day = fields.tm_mday;
    const std::int64_t time = timegm(&fields);
    // The first would be a year of two digits, and the second a day that the month lacks.
    if (fields.tm_year < 0 || fields.tm_mday != day || (!is_utc && strptime(rest, "%z", &zone) == nullptr)) break;
    return time - zone.tm_gmtoff;
  }
  return std::nullopt;
}

std::optional<std::string> to_company_id(std::string_view text) {
  std::string digits = to_lower_ascii(trim(text));
  for (const char* filler : {" ", "\u00A0", "\u202F", "\u2009", "\u200B", "'"}) boost::erase_all(digits, filler);
  if (digits.starts_with("cz")) digits.erase(0, 2);
  for (const std::string_view fraction : {".0", ",0", ".00", ",00"}) {
    if (digits.ends_with(fraction)) digits.resize(digits.size() - fraction.size());
  }
  const auto number = parse_unsigned(digits);
  if (!number || *number == 0 || digits.size() > company_id_size) return std::nullopt;
  return fmt::format("{:08}", *number);
}

bool has_check_digit(std::string_view company_id) {
  std::size_t sum = 0;
  for (std::size_t i = 0; i + 1 < company_id_size; ++i)
    sum += (company_id_size - i) * static_cast<std::size_t>(company_id.at(i) - '0');
  return company_id.back() == static_cast<char>('0' + ((11 - (sum % 11)) % 10));
}

std::string attribute_of(std::string_view name, std::string_view type) {
  // A value may have commas of its own, so it ends only where another attribute begins.
  std::string value;
  bool inside = false;
  while (!name.empty()) {
    const std::string_view part = take_until(name, ',');
    const std::size_t equals = part.find('=');
    if (inside && equals != std::string_view::npos) break;
    if (inside) {
      value.append(",").append(part);
    } else if (equals != std::string_view::npos && trim(part.substr(0, equals)) == type) {
      value = part.substr(equals + 1);
      inside = true;
    }
  }
  std::erase_if(value, [](char c) { return c == '"' || c == '\\'; });
  return value;
}

std::string authority_of(std::string_view issuer) {
  for (const char* type : {"O", "CN"}) {
    if (std::string value = attribute_of(issuer, type); !value.empty()) return value;
  }
  return std::string{issuer};
}

std::string fold(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::Normalizer2* const casefold = icu::Normalizer2::getNFKCCasefoldInstance(status);
  static const icu::Normalizer2* const decompose = icu::Normalizer2::getNFDInstance(status);
  const icu::UnicodeString plain =
      decompose->normalize(casefold->normalize(icu::UnicodeString::fromUTF8(text), status), status);
  icu::UnicodeString kept;
  for (std::int32_t i = 0; i < plain.length(); i = plain.moveIndex32(i, 1)) {
    const UChar32 character = plain.char32At(i);
    if (u_isalnum(character) != 0) {
      kept.append(character);
    } else if (u_charType(character) != U_NON_SPACING_MARK && kept.endsWith(u" ", 1) == 0) {
      kept.append(u' ');
    }
  }
  std::string folded;
  return kept.trim().toUTF8String(folded);
}

}  // namespace weir::model
