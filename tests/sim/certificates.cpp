#include "sim/certificates.hpp"

#include <array>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "weir/model/bytes.hpp"
#include "weir/model/der.hpp"

namespace weir::sim {
namespace {

using namespace std::string_literals;
namespace der = model::der;

constexpr std::uint8_t bit_string = 0x03;
constexpr std::uint8_t utf8_string = 0x0c;
constexpr std::uint8_t utc_time = 0x17;
constexpr std::uint8_t uri = 0x86;

std::uint64_t mix(std::uint64_t value) {
  value = (value + 1) * 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 31U)) * 0xd6e8feb86659fd93;
  return value ^ (value >> 32U);
}

std::string noise(std::uint64_t seed, std::size_t size) {
  std::string bytes(size + sizeof seed, '\0');
  for (std::size_t i = 0; i < size; i += sizeof seed) {
    seed = mix(seed);
    std::memcpy(&bytes[i], &seed, sizeof seed);
  }
  bytes.resize(size);
  return bytes;
}

std::string sequence(const std::string& content) { return der::encode(der::sequence, content); }
std::string octets(const std::string& content) { return der::encode(der::octet_string, content); }
std::string oid(std::string_view hex) { return der::encode(der::object_id, model::from_hex(hex)); }
std::string rsa_algorithm(std::string_view last_arc) {
  return sequence(oid("2a864886f70d0101"s.append(last_arc)) + "\x05\0"s);
}

std::string extension(std::string_view id, const std::string& value, bool critical = false) {
  return sequence(oid(id) + (critical ? "\x01\x01\xff" : "") + octets(value));
}

std::string attribute(std::string_view id, const std::string& value) {
  return der::encode(der::set, sequence(oid(id) + der::encode(utf8_string, value)));
}

std::string authority_name(const std::string& name, const std::string& organisation = "Simulated Trust") {
  return sequence(attribute("550406", "ZZ") + attribute("55040a", organisation) + attribute("550403", name));
}

std::string rsa_key(std::uint64_t seed, std::size_t bytes) {
  const std::string modulus = der::encode(der::integer, "\0\xc1"s + noise(seed, bytes - 2) + '\x01');
  return sequence(rsa_algorithm("01") + der::encode(bit_string, '\0' + sequence(modulus + "\x02\x03\x01\0\x01"s)));
}

std::string make_tbs(std::uint64_t number, const std::string& issuer, const std::string& subject,
                     const std::string& key, const std::string& extensions, bool is_expired = false) {
  static const std::string algorithm = rsa_algorithm("0b");
  static const std::string validity =
      sequence(der::encode(utc_time, "270101000000Z") + der::encode(utc_time, "490401000000Z"));
  static const std::string past_validity =
      sequence(der::encode(utc_time, "200101000000Z") + der::encode(utc_time, "200401000000Z"));
  std::string serial = "\x04" + noise(number, 9);
  model::append_big_endian(number, 8, serial);
  return sequence(der::encode(der::version, "\x02\x01\x02") + der::encode(der::integer, serial) + algorithm + issuer +
                  (is_expired ? past_validity : validity) + subject + key +
                  der::encode(der::extensions, sequence(extensions)));
}

std::string with_signature(const std::string& tbs, std::uint64_t seed, std::size_t bytes) {
  static const std::string algorithm = rsa_algorithm("0b");
  return sequence(tbs + algorithm + der::encode(bit_string, '\0' + noise(~seed, bytes)));
}

const std::string& usual_extensions() {
  static const std::string extensions =
      extension("551d0f", "\x03\x02\x05\xa0", true) + extension("551d25", sequence(oid("2b06010505070301"))) +
      extension("551d23", sequence(der::encode(0x80, noise(1, 20)))) +
      extension("2b06010505070101",
                sequence(sequence(oid("2b06010505070302") + der::encode(uri, "http://s1.ca.example/issuer.der")))) +
      extension("551d20", sequence(sequence(oid("67810c010201")))) +
      extension(
          "551d1f",
          sequence(sequence(der::encode(0xa0, der::encode(0xa0, der::encode(uri, "http://s1.ca.example/17.crl"))))));
  return extensions;
}

std::string leaf_tbs(const Issuance& issuance, const std::string& last_extension) {
  static const std::string issuer = authority_name("S1");
  std::string names;
  for (const std::string& name : issuance.names) names += der::encode(der::dns_name, name);
  return make_tbs(issuance.number, issuance.authority.empty() ? issuer : authority_name("S1", issuance.authority),
                  sequence(issuance.common_name.empty() ? "" : attribute("550403", issuance.common_name)),
                  rsa_key(issuance.key_of.value_or(issuance.number), 256),
                  usual_extensions() + extension("551d0e", octets(noise(issuance.number, 20))) +
                      (names.empty() ? "" : extension("551d11", sequence(names))) + last_extension,
                  issuance.is_expired);
}

std::string authority(const std::string& name, const std::string& key) {
  const std::string extensions =
      extension("551d13", sequence("\x01\x01\xff"), true) + extension("551d0e", octets(noise(1, 20)));
  return with_signature(make_tbs(name.size(), authority_name("Root"), authority_name(name), key, extensions), 0, 512);
}

}  // namespace

std::string Issuance::tbs() const { return leaf_tbs(*this, ""); }

std::string Issuance::precertificate() const {
  return with_signature(leaf_tbs(*this, extension("2b06010401d679020403", "\x05\0"s, true)), number, 256);
}

std::string Issuance::certificate() const {
  return with_signature(leaf_tbs(*this, extension("2b06010401d679020402", octets(noise(number + 1, 240)))), number,
                        256);
}

Issuance Population::issuance(std::uint64_t number) const {
  constexpr std::array hosts{"www", "mail", "api", "shop", "vpn", "login", "cdn", "staging", "git", "status", "pay"};
  constexpr std::array words{"amber", "birch",   "cobalt",  "delta", "ember",
                             "fjord", "granite", "harbour", "iris",  "juniper"};
  constexpr std::array suffixes{"example", "test", "invalid", "example.net", "example.org"};
  std::uint64_t dice = mix(number);
  const auto pick = [&dice](const auto& choices) {
    return choices.at(std::exchange(dice, mix(dice)) % choices.size());
  };
  std::string domain = is_watched(number) ? fmt::format("{}{}.{}", pick(hosts), number / watched_every, watched_domain)
                                          : fmt::format("{}-{}{}.{}", pick(words), pick(words), number, pick(suffixes));
  if (domains && !is_watched(number)) domain = domains->at(number % domains->size());
  Issuance made{.number = number, .common_name = domain, .names = {domain}};
  for (std::uint64_t more = dice % 4; more > 0; --more)
    made.names.push_back((more == 3 ? "*"s : pick(hosts)) + '.' + domain);
  return made;
}

std::string issuer_key() { return rsa_key(UINT64_MAX - 1, 256); }

const std::vector<std::string>& issuer_chain() {
  static const std::vector chain{authority("S1", issuer_key()), authority("Root", rsa_key(UINT64_MAX - 2, 512))};
  return chain;
}

}  // namespace weir::sim
