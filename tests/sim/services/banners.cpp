#include "sim/services/banners.hpp"

#include <array>
#include <memory>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/sha.h>
#include <openssl/x509.h>

#include "sim/services/wire.hpp"
#include "weir/model/bytes.hpp"
#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using nlohmann::json;

std::string replaced(std::string text, std::string_view mark, std::string_view with) {
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + with.size()))
    text.replace(at, mark.size(), with);
  return text;
}

std::string timestamp(std::uint64_t call_number) {
  return fmt::format("{}.{:06}", format_time(volatile_time(call_number)), call_number * 7919 % 1'000'000);
}

std::string pem(const std::string& der) {
  const std::string encoded = model::to_base64(der);
  std::string text = "-----BEGIN CERTIFICATE-----\n";
  for (std::size_t at = 0; at < encoded.size(); at += 64) text.append(encoded, at, 64).push_back('\n');
  return text + "-----END CERTIFICATE-----\n";
}

json common_name(const X509_NAME* name) {
  std::array<char, 256> text{};
  if (X509_NAME_get_text_by_NID(name, NID_commonName, text.data(), text.size()) < 0) return json::object();
  return {{"CN", std::string{text.data()}}};
}

json ssl(const std::string& der) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> sha1{};
  SHA1(model::as_unsigned(der), der.size(), sha1.data());
  json certificate{{"serial", "@serial@"},
                   {"issued", "20270101000000Z"},
                   {"expires", "20270401000000Z"},
                   {"fingerprint",
                    {{"sha1", model::to_hex(std::string{sha1.begin(), sha1.end()})},
                     {"sha256", model::to_hex(model::view(model::sha256({der})))}}}};
  const unsigned char* bytes = model::as_unsigned(der);
  const std::unique_ptr<X509, decltype(&X509_free)> parsed{d2i_X509(nullptr, &bytes, std::ssize(der)), X509_free};
  if (parsed) {
    certificate["subject"] = common_name(X509_get_subject_name(parsed.get()));
    certificate["issuer"] = common_name(X509_get_issuer_name(parsed.get()));
  }
  return {{"cert", certificate}, {"chain", json::array({pem(der)})}, {"dhparams", nullptr}};
}

json vulnerabilities(const Port& port, std::uint64_t call_number) {
  json all;
  bool as_text = call_number % 2 == 0;
  for (const std::string& cve : port.cves) {
    const json cvss = port.cvss.contains(cve) ? port.cvss.at(cve) : 7.5;
    all[cve] = {{"verified", false},
                {"cvss", as_text ? json(fmt::format("{}", cvss.get<double>())) : cvss},
                {"summary", "An invented weakness."},
                {"references", json::array({"https://advisories.example/" + cve})}};
    as_text = !as_text;
  }
  return all;
}

std::string cpe(const Port& port) {
  const std::string product = replaced(model::to_lower_ascii(port.product), " ", "_");
  return fmt::format("cpe:/a:{0}:{0}{1}{2}", product, port.version.empty() ? "" : ":", port.version);
}

/// What a host and each of its banners both say.
json identity(const IndexedHost& host) {
  json fields{{"ip_str", host.ip},        {"hostnames", host.names},  {"domains", json::array()}, {"os", nullptr},
              {"org", "Example Hosting"}, {"isp", "Example Transit"}, {"asn", "AS64500"}};
  if (const std::string bytes = address_bytes(host.ip); bytes.size() == 4)
    fields["ip"] = model::ByteReader{bytes}.number(4);
  else
    fields["ipv6"] = host.ip;
  return fields;
}

json location() { return {{"country_code", "ZZ"}, {"country_name", "Nowhere"}, {"city", nullptr}}; }

struct Totals {
  std::set<std::uint16_t> ports;
  std::set<std::string> cves;
  std::set<std::string> cpes;
};

Totals totals(const IndexedHost& host) {
  Totals all;
  for (const Port& port : host.ports) {
    all.ports.insert(port.number);
    all.cves.insert(port.cves.begin(), port.cves.end());
    if (!port.product.empty()) all.cpes.insert(cpe(port));
  }
  return all;
}

}  // namespace

std::string banner_text(const IndexedHost& host, const Port& port, std::uint64_t call_number) {
  const bool secure = port.number == 443 || port.number == 8443;
  const bool web = secure || port.number == 80 || port.number == 8080;
  const std::string date = format_time(volatile_time(call_number), "%a, %d %b %Y %T GMT");
  const std::string data = web ? fmt::format("HTTP/1.1 200 OK\r\nServer: {}\r\nDate: {}\r\n\r\n", port.product, date)
                               : fmt::format("{} {} ready at {}\r\n", port.product, port.version, date);
  json banner = identity(host);
  banner.update({{"port", port.number},
                 {"transport", port.transport},
                 {"timestamp", timestamp(call_number)},
                 {"data", data},
                 {"hash", static_cast<std::int32_t>(stable_number(data))},
                 {"location", location()}});
  banner["_shodan"]["module"] = "auto";
  if (!port.product.empty()) banner.update({{"product", port.product}, {"cpe", json::array({cpe(port)})}});
  if (!port.version.empty()) banner["version"] = port.version;
  if (!port.cves.empty()) banner["vulns"] = vulnerabilities(port, call_number);
  if (!port.certificate_der.empty()) banner["ssl"] = ssl(port.certificate_der);
  if (web) {
    banner["_shodan"]["module"] = secure ? "https" : "http";
    banner["http"] = {{"status", 200},
                      {"server", port.product},
                      {"title", "Welcome @odd@"},
                      {"html", "<html><title>Welcome @odd@</title></html>"}};
  }
  return replaced(replaced(json_reply(banner).body, "@odd@", R"(\ud83d \u0000)"), R"("@serial@")",
                  "212345678901234567890123456789012345678");
}

std::string host_text(const IndexedHost& host, bool minify, std::uint64_t call_number) {
  const Totals all = totals(host);
  json fields = identity(host);
  fields.update(location());
  fields.update(
      {{"ports", all.ports}, {"tags", json::array()}, {"last_update", timestamp(call_number)}, {"data", "@banners@"}});
  if (!all.cves.empty()) fields["vulns"] = all.cves;
  std::vector<std::string> banners;
  for (const Port& port : host.ports) {
    if (!minify) banners.push_back(banner_text(host, port, call_number));
  }
  return replaced(json_reply(fields).body, R"("@banners@")", fmt::format("[{}]", fmt::join(banners, ",")));
}

std::string summary_text(const IndexedHost& host) {
  const Totals all = totals(host);
  return json_reply(json{{"ip", host.ip},
                         {"ports", all.ports},
                         {"hostnames", host.names},
                         {"cpes", all.cpes},
                         {"tags", json::array()},
                         {"vulns", all.cves}})
      .body;
}

}  // namespace weir::sim
