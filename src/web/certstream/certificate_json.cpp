#include "certificate_json.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include <boost/asio/ip/address.hpp>
#include <openssl/sha.h>

#include "weir/model/text.hpp"
#include "weir/model/x509.hpp"

namespace weir::web {
namespace {

namespace der = model::der;
using model::OrderedJson;
using model::tolerate;

void append_item(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ", ").append(item); }

constexpr std::string_view upper_digits = "0123456789ABCDEF";
constexpr std::string_view lower_digits = "0123456789abcdef";

std::string to_digits(std::string_view bytes, std::string_view digits, std::string_view separator) {
  std::string text;
  for (const char byte : bytes) {
    const auto value = static_cast<unsigned char>(byte);
    if (!text.empty()) text += separator;
    text += {digits[value >> 4U], digits[value & 15U]};
  }
  return text;
}

OrderedJson describe_name(const der::Element& name) {
  OrderedJson parts{{"C", nullptr},  {"CN", nullptr}, {"L", nullptr},           {"O", nullptr},
                    {"OU", nullptr}, {"ST", nullptr}, {"emailAddress", nullptr}};
  tolerate([&] {
    model::for_each_attribute(name, [&](const der::Element& type, const der::Element& value) {
      const auto part = parts.find(der::to_object_name(type));
      if (part != parts.end() && part->is_null()) *part = der::to_text(value);
    });
  });
  std::string aggregated;
  for (const auto& [key, value] : parts.items()) {
    if (!value.is_null()) aggregated += '/' + key + '=' + value.get_ref<const std::string&>();
  }
  parts["aggregated"] = std::move(aggregated);
  return parts;
}

std::string describe_algorithm(const der::Element& algorithm) {
  static const std::map<std::string, std::string> spellings{{"RSA-SHA1", "sha1, rsa"},
                                                            {"RSA-SHA256", "sha256, rsa"},
                                                            {"RSA-SHA384", "sha384, rsa"},
                                                            {"RSA-SHA512", "sha512, rsa"},
                                                            {"ecdsa-with-SHA256", "ecdsa, sha256"},
                                                            {"ecdsa-with-SHA384", "ecdsa, sha384"},
                                                            {"ecdsa-with-SHA512", "ecdsa, sha512"}};
  std::string name;
  tolerate([&] { name = der::to_object_name(der::Reader{algorithm.content}.next(der::object_id)); });
  const auto found = spellings.find(name);
  return found == spellings.end() ? model::to_lower_ascii(name) : found->second;
}

template <class Address>
void append_address(std::string& list, std::string_view bytes) {
  typename Address::bytes_type octets{};
  if (bytes.size() != octets.size()) return;
  std::ranges::copy(bytes, octets.begin());
  append_item(list, "IP Address:" + Address{octets}.to_string());
}

void append_general_name(std::string& list, const der::Element& name) {
  constexpr std::uint8_t email = 0x81;
  constexpr std::uint8_t uri = 0x86;
  constexpr std::uint8_t address = 0x87;
  if (name.tag == der::dns_name) append_item(list, "DNS:" + std::string{name.content});
  if (name.tag == email) append_item(list, "email:" + std::string{name.content});
  if (name.tag == uri) append_item(list, "URI:" + std::string{name.content});
  if (name.tag != address) return;
  append_address<boost::asio::ip::address_v4>(list, name.content);
  append_address<boost::asio::ip::address_v6>(list, name.content);
}

/// Each gets the elements inside an extension's value, and adds to its text.
using Describe = void (*)(der::Reader items, std::string& text);

void describe_alternative_names(der::Reader items, std::string& text) {
  while (!items.empty()) append_general_name(text, items.next());
}

void describe_access(der::Reader items, std::string& text) {
  while (!items.empty()) {
    der::Reader access = items.enter(der::sequence);
    access.next(der::object_id);
    append_general_name(text, access.next());
  }
}

void describe_policies(der::Reader items, std::string& text) {
  while (!items.empty())
    text += "Policy: " + der::to_object_numbers(items.enter(der::sequence).next(der::object_id)) + '\n';
}

void describe_purposes(der::Reader items, std::string& text) {
  std::vector<der::Element> purposes;
  while (!items.empty()) purposes.push_back(items.next(der::object_id));
  std::ranges::sort(purposes, {}, &der::Element::content);
  for (const der::Element& purpose : purposes) append_item(text, der::to_object_name(purpose));
}

void describe_usage(der::Reader items, std::string& text) {
  constexpr std::array usages{"Digital Signature", "Non Repudiation",     "Key Encipherment", "Data Encipherment",
                              "Key Agreement",     "Certificate Signing", "CRL Signing",      "Encipher Only"};
  const std::uint64_t bits = model::ByteReader{items.rest()}.number(2);  // the first byte counts unused bits
  for (std::size_t i = 0; i < usages.size(); ++i) {
    if ((bits & (0x80U >> i)) != 0) append_item(text, usages.at(i));
  }
}

void describe_constraints(der::Reader items, std::string& text) {
  const der::Element first = items.empty() ? der::Element{} : items.next();
  text = first.tag == der::boolean && first.content != std::string_view{"\0", 1} ? "CA:TRUE" : "CA:FALSE";
}

void describe_key_id(der::Reader items, std::string& text) {
  text = "keyid:" + to_digits(items.rest(), lower_digits, ":");
}

void describe_authority(der::Reader items, std::string& text) {
  constexpr std::uint8_t key_id = 0x80;
  const der::Element first = items.next();
  if (first.tag == key_id) describe_key_id(der::Reader{first.content}, text);
}

OrderedJson describe_extensions(std::string_view tail) {
  static const std::map<std::string_view, std::pair<const char*, Describe>> known{
      {"\x2b\x06\x01\x05\x05\x07\x01\x01", {"authorityInfoAccess", describe_access}},
      {"\x55\x1d\x23", {"authorityKeyIdentifier", describe_authority}},
      {"\x55\x1d\x13", {"basicConstraints", describe_constraints}},
      {"\x55\x1d\x20", {"certificatePolicies", describe_policies}},
      {"\x55\x1d\x25", {"extendedKeyUsage", describe_purposes}},
      {"\x55\x1d\x0f", {"keyUsage", describe_usage}},
      {model::alternative_names_oid, {"subjectAltName", describe_alternative_names}},
      {"\x55\x1d\x0e", {"subjectKeyIdentifier", describe_key_id}}};
  OrderedJson extensions = OrderedJson::object();
  const auto describe = [&](std::string_view oid, der::Reader fields, std::string_view /*whole*/) {
    const auto found = known.find(oid);
    if (found == known.end()) return;
    std::string text;
    tolerate([&] {
      fields.skip_if(der::boolean);
      found->second.second(der::Reader{fields.enter(der::octet_string).next().content}, text);
    });
    extensions[found->second.first] = std::move(text);
  };
  tolerate([&] { model::for_each_extension_in_tail(tail, describe); });
  return extensions;
}

std::string sha1(std::string_view bytes) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(model::as_unsigned(bytes), bytes.size(), digest.data());
  return {digest.begin(), digest.end()};
}

}  // namespace

std::vector<std::string> all_domains(const model::TbsCertificate& tbs) {
  model::CertificateNames found;
  tbs.read_names(found);
  std::string common_name;
  tolerate([&] {
    model::for_each_attribute(tbs.fields().subject, [&](const der::Element& type, const der::Element& value) {
      if (type.content == model::common_name_oid) common_name = model::to_lower_ascii(der::to_text(value));
    });
  });
  const auto first = std::ranges::find(found.names, common_name);
  if (first != found.names.end()) std::rotate(found.names.begin(), first, first + 1);
  std::vector<std::string> domains;
  std::unordered_set<std::string_view> seen;
  std::ranges::copy_if(found.names, std::back_inserter(domains),
                       [&](const std::string& name) { return seen.insert(name).second; });
  return domains;
}

OrderedJson describe_certificate(const model::TbsCertificate& tbs, std::string_view der) {
  const model::TbsFields& fields = tbs.fields();
  std::string_view serial = fields.serial.content;
  while (serial.size() > 1 && serial.front() == '\0') serial.remove_prefix(1);
  OrderedJson described = OrderedJson::object();
  described.get_ref<OrderedJson::object_t&>().reserve(16);  // growing would copy each member
  described["subject"] = describe_name(fields.subject);
  described["issuer"] = describe_name(fields.issuer);
  described["serial_number"] = to_digits(serial, upper_digits, "");
  der::Reader validity{fields.validity.content};
  for (const char* end : {"not_before", "not_after"}) {
    described[end] = 0;
    tolerate([&] { described[end] = der::to_unix_time(validity.next()).value_or(0); });
  }
  described["fingerprint"] = to_digits(sha1(der), upper_digits, ":");
  described["sha1"] = described["fingerprint"];
  described["sha256"] = to_digits(model::view(model::sha256({der})), upper_digits, ":");
  described["signature_algorithm"] = describe_algorithm(fields.algorithm);
  described["extensions"] = describe_extensions(fields.tail);
  described["is_ca"] = described["extensions"].value("basicConstraints", "") == "CA:TRUE";
  described["all_domains"] = all_domains(tbs);
  return described;
}

std::string to_text(const OrderedJson& value) {
  return value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

}  // namespace weir::web
