#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The one spelling of each kind of key. Each gives nothing for text that is not of its kind.
namespace weir::model {

/// A host name in lower-case ASCII, with no wildcard.
[[nodiscard]] std::optional<std::string> to_domain(std::string_view text);
/// The part of a domain that a registry knows: example.co.uk, and github.io too.
[[nodiscard]] std::optional<std::string> registered_domain(const std::string& domain);
/// The part that one owner holds, by the whole Public Suffix List: example.github.io. A suffix is its own.
[[nodiscard]] std::string_view owner_domain(std::string_view name);
/// Whether `domain` is one label below a public suffix.
[[nodiscard]] bool is_registrable(const std::string& domain);
/// Its last label is a top-level domain.
[[nodiscard]] bool has_listed_suffix(const std::string& domain);
[[nodiscard]] bool is_within(std::string_view name, std::string_view domain);

[[nodiscard]] std::optional<std::string> to_address(std::string_view text);
/// In CIDR notation without host bits, or an address if that is all it holds.
[[nodiscard]] std::optional<std::string> to_network(std::string_view text);

/// `network` is as `to_network` gives it.
[[nodiscard]] bool network_holds(std::string_view network, const std::string& address);

/// Seconds since 1970, from a date, or a date and a time, in ISO 8601. Without a zone it is UTC.
[[nodiscard]] std::optional<std::int64_t> parse_time(std::string_view text);

/// A Czech company number (IČO) as 8 digits. Takes lost leading zeros, spaces, "CZ" in front and ",00" behind.
[[nodiscard]] std::optional<std::string> to_company_id(std::string_view text);
/// A few real companies fail this test.
[[nodiscard]] bool has_check_digit(std::string_view company_id);

/// One attribute, such as "O", of a distinguished name as text. Empty if it has none.
[[nodiscard]] std::string attribute_of(std::string_view name, std::string_view type);
/// The organisation behind an issuer, which outlasts its intermediates.
[[nodiscard]] std::string authority_of(std::string_view issuer);

/// For comparing names: without letter case or accents, and with single spaces for all but letters and digits.
[[nodiscard]] std::string fold(std::string_view text);

}  // namespace weir::model
