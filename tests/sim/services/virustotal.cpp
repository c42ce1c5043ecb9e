#include "sim/services/virustotal.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "weir/model/bytes.hpp"
#include "weir/model/text.hpp"
#include "weir/net/url.hpp"

namespace weir::sim {
namespace {

using net::Response;
using nlohmann::json;

constexpr std::uint64_t largest_page = 40;

Response refuse(unsigned status, const char* code, const std::string& message) {
  return json_reply(json{{"error", {{"code", code}, {"message", message}}}}, status);
}

Response not_found(std::string_view what) { return refuse(404, "NotFoundError", fmt::format("No such {}", what)); }

Response invalid(std::string_view text, std::string_view kind) {
  return refuse(400, "InvalidArgumentError", fmt::format(R"("{}" is not a valid {})", text, kind));
}

std::string digest(std::string_view text) { return model::to_hex(model::view(model::sha256({text}))); }

std::string canonical(const std::string& subject) {
  if (const std::size_t scheme = subject.find("://"); scheme != std::string::npos)
    return subject.find('/', scheme + 3) == std::string::npos ? subject + '/' : subject;
  return address_bytes(subject).empty() ? model::to_lower_ascii(subject) : canonical_address(subject);
}

/// Empty for what is not base64.
std::string decoded(std::string_view text) try { return model::from_base64(text); } catch (const model::Malformed&) {
  return {};
}

std::string url_of(std::string id) {
  if (id.find_first_of("+/=") != std::string::npos) return {};
  std::ranges::replace(id, '-', '+');
  std::ranges::replace(id, '_', '/');
  return canonical(decoded(id.append((4 - id.size() % 4) % 4, '=')));
}

/// Ten digits, so that the base64 ends in padding.
std::string cursor_at(std::uint64_t offset) { return model::to_base64(fmt::format("{:010}", offset)); }

json object(const Call& call, const std::string& type, const std::string& id, unsigned malicious, json attributes) {
  json results = json::object();
  const unsigned engines = std::max(malicious, 70U);
  for (unsigned i = 0; i < engines; ++i) {
    const std::string engine = fmt::format("Engine {:02}", i + 1);
    results[engine] = {{"engine_name", engine},
                       {"method", "blacklist"},
                       {"category", i < malicious ? "malicious" : "harmless"},
                       {"result", i < malicious ? "phishing" : "clean"}};
  }
  attributes.update({{"last_analysis_stats",
                      {{"malicious", malicious},
                       {"suspicious", 0},
                       {"harmless", engines - malicious},
                       {"undetected", 0},
                       {"timeout", 0}}},
                     {"last_analysis_results", results},
                     {"last_analysis_date", volatile_time(call.number).time_since_epoch().count()},
                     {"reputation", -std::int64_t{malicious}},
                     {"total_votes", {{"harmless", call.number}, {"malicious", 0}}},
                     {"tags", json::array()}});
  const std::string self = fmt::format("{}/{}{}/{}", call.base, type, type.ends_with('s') ? "es" : "s", id);
  return {{"type", type}, {"id", id}, {"links", {{"self", self}}}, {"attributes", attributes}};
}

json domain_object(const Call& call, const std::string& name, unsigned malicious) {
  const json record{{"type", "A"}, {"value", invented_address(name)}, {"ttl", 300 - call.number % 300}};
  return object(call, "domain", name, malicious,
                {{"creation_date", 1'262'304'000},
                 {"registrar", "Example Registrar"},
                 {"categories", json::object()},
                 {"last_dns_records", json::array({record})}});
}

json address_object(const Call& call, const std::string& ip, unsigned malicious) {
  return object(call, "ip_address", ip, malicious,
                {{"asn", 64500}, {"as_owner", "Example Hosting"}, {"country", "ZZ"}});
}

/// The first is the name's A record.
std::string past_address(const std::string& name, std::uint64_t index) {
  if (index == 0) return invented_address(name);
  if (index < 255) return fmt::format("203.0.113.{}", index);
  return canonical_address(fmt::format("2001:db8::{:x}:{:x}", index >> 16U, index & 0xffffU));
}

json resolution(const Call& call, const std::string& subject, std::uint64_t index) {
  const bool named = is_domain(subject);
  const std::string name = named ? subject : fmt::format("host{}.site{}.example", index + 1, stable_number(subject));
  const std::string ip = named ? past_address(subject, index) : subject;
  const auto date = volatile_time(call.number) - std::chrono::hours{index};
  return {
      {"type", "resolution"},
      {"id", ip + name},
      {"attributes",
       {{"date", date.time_since_epoch().count()}, {"host_name", name}, {"ip_address", ip}, {"resolver", "weir-sim"}}}};
}

}  // namespace

void VirusTotal::put(const std::string& subject, unsigned malicious) {
  const auto held = lock();
  detections_[canonical(subject)] = malicious;
}

void VirusTotal::remove(const std::string& subject) {
  const auto held = lock();
  detections_.erase(canonical(subject));
}

void VirusTotal::set_related(std::size_t count) {
  const auto held = lock();
  related_ = count;
}

unsigned VirusTotal::detections(const std::string& subject) const {
  return detections_.contains(subject) ? detections_.at(subject) : 0;
}

Response VirusTotal::too_fast() const { return refuse(429, "QuotaExceededError", "Quota exceeded"); }

std::optional<Response> VirusTotal::refuse_key(const Call& call) const {
  const std::string key{net::find_header(call.request.headers, "x-apikey").value_or("")};
  if (key == api_key) return std::nullopt;
  if (key.empty()) return refuse(401, "AuthenticationRequiredError", "The x-apikey header is missing");
  return refuse(401, "WrongCredentialsError", "Wrong API key: " + key);
}

Response VirusTotal::answer(const Call& call) const {
  if (const auto rest = call.below("/domains/")) return host(call, *rest, false);
  if (const auto rest = call.below("/ip_addresses/")) return host(call, *rest, true);
  if (const auto id = call.below("/urls/")) return url(call, *id);
  if (const auto hash = call.below("/files/")) return file(call, model::to_lower_ascii(*hash));
  return not_found("resource");
}

Response VirusTotal::host(const Call& call, std::string_view rest, bool by_address) const {
  const std::string subject = canonical(std::string{model::take_until(rest, '/')});
  if (by_address && address_bytes(subject).empty()) return invalid(subject, "IP address");
  if (!by_address && !is_domain(subject)) return invalid(subject, "domain");
  if (!by_address && !detections_.contains(subject)) return not_found("domain");
  if (rest.empty())
    return json_reply(
        json{{"data", (by_address ? address_object : domain_object)(call, subject, detections(subject))}});
  if (rest == "resolutions" || (rest == "subdomains" && !by_address))
    return related(call, subject, rest == "subdomains");
  if (rest == "urls" || rest == "downloaded_files" || rest.ends_with("_records"))
    return refuse(403, "ForbiddenError", "This key may not read that relationship");
  return not_found("resource");
}

Response VirusTotal::related(const Call& call, const std::string& subject, bool subdomains) const {
  const std::uint64_t size = model::parse_unsigned(call.parameter("limit", "10")).value_or(0);
  if (size == 0 || size > largest_page) return refuse(400, "BadRequestError", "The limit must be from 1 to 40");
  const auto first = model::parse_unsigned(decoded(call.parameter("cursor", cursor_at(0))));
  if (!first) return refuse(400, "BadRequestError", "Invalid cursor");

  const std::string self = fmt::format("{}{}?limit={}", call.base, call.path, size);
  json page{{"data", json::array()}, {"links", {{"self", self}}}};
  if (*first >= related_) return json_reply(page);
  const std::uint64_t end = std::min<std::uint64_t>(*first + size, related_);
  for (std::uint64_t i = *first; i < end; ++i) {
    const std::string name = fmt::format("sub{}.{}", i + 1, subject);
    page["data"].push_back(subdomains ? domain_object(call, name, detections(name)) : resolution(call, subject, i));
  }
  page["meta"]["count"] = related_;
  if (end < related_) {
    page["meta"]["cursor"] = cursor_at(end);
    page["links"]["next"] = self + "&cursor=" + net::escape_query_value(cursor_at(end));
  }
  return json_reply(page);
}

Response VirusTotal::url(const Call& call, std::string_view id) const {
  const std::string asked = url_of(std::string{id});
  for (const auto& [subject, malicious] : detections_) {
    if (!subject.contains("://") || (subject != asked && digest(subject) != id)) continue;
    const json attributes{{"url", subject}, {"last_final_url", subject}, {"last_http_response_code", 200}};
    return json_reply(json{{"data", object(call, "url", digest(subject), malicious, attributes)}});
  }
  return not_found("URL");
}

Response VirusTotal::file(const Call& call, const std::string& hash) const {
  static const std::map<std::size_t, std::string> kinds{{32, "md5"}, {40, "sha1"}, {64, "sha256"}};
  if (!kinds.contains(hash.size()) || hash.find_first_not_of("0123456789abcdef") != std::string::npos)
    return invalid(hash, "file hash");
  if (!detections_.contains(hash)) return not_found("file");
  const std::string other = digest(hash);
  json attributes{{"sha256", other}, {"sha1", other.substr(0, 40)},     {"md5", other.substr(0, 32)},
                  {"size", 4096},    {"meaningful_name", "sample.bin"}, {"type_description", "unknown"}};
  attributes[kinds.at(hash.size())] = hash;
  return json_reply(
      json{{"data", object(call, "file", hash.size() == 64 ? hash : other, detections(hash), attributes)}});
}

}  // namespace weir::sim
