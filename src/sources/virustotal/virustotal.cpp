#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "../adapters.hpp"
#include "../reading.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/output.hpp"
#include "weir/model/text.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

constexpr int relations_in_a_page = 40;
constexpr std::size_t max_engines_named = 5;
constexpr std::size_t max_addresses_followed = 2;

std::string url_id(const std::string& url) {
  std::string id = model::to_base64(url);
  std::erase(id, '=');
  std::ranges::replace(id, '+', '-');
  std::ranges::replace(id, '/', '_');
  return id;
}

std::optional<std::string> to_file_hash(const std::string& text) {
  const bool sized = text.size() == 32 || text.size() == 40 || text.size() == 64;
  if (!sized || text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) return std::nullopt;
  return model::to_lower_ascii(text);
}

std::string path_of(const model::Question& question) {
  const auto& [source, kind, subject] = question;
  if (kind == "url") return "/urls/" + url_id(subject);
  if (kind == "file") return "/files/" + subject;
  const std::string host = (model::to_address(subject) ? "/ip_addresses/" : "/domains/") + subject;
  return kind == "domain" || kind == "ip" ? host : fmt::format("{}/{}?limit={}", host, kind, relations_in_a_page);
}

/// A file is known by its SHA-256 and a URL by its canonical form, whatever was asked.
Node node_of(const model::Question& question, Field object) {
  std::string canonical;
  if (question.kind == "file") canonical = object["id"].text();
  if (question.kind == "url") canonical = object["attributes"]["url"].text();
  return {question.kind, canonical.empty() ? question.subject : canonical};
}

std::vector<std::string> engines_that_object(Field results) {
  std::vector<std::string> engines;
  for (const std::string& engine : results.texts()) {
    if (results[engine]["category"].text() == "malicious") engines.push_back(engine);
  }
  engines.resize(std::min(engines.size(), max_engines_named));
  return engines;
}

/// VirusTotal gives seconds since 1970.
void spell_out_times(OrderedJson& report, Field attributes) {
  constexpr std::uint64_t year_10000 = 253'402'300'800;
  for (const char* name : {"last_analysis_date", "creation_date"}) {
    const std::uint64_t seconds = attributes[name].number().value_or(year_10000);
    if (seconds < year_10000) report[name] = model::iso_time(static_cast<std::int64_t>(seconds));
  }
}

class VirusTotal final : public Service {
 public:
  VirusTotal()
      : Service{{.name = "virustotal",
                 .base_url = "https://www.virustotal.com/api/v3",
                 .api_key = "",
                 .allowance = {.rate = {4, 1min}, .daily_quota = 500, .monthly_quota = 15'500},
                 .max_requests = 4,
                 .discloses = "the names and addresses behind findings",
                 .kinds = {"domain", "ip", "url", "file", "resolutions", "subdomains"}}} {}

  void configure(Options& options) override {
    options.number("min_detections", min_detections_, 1, 100);
    options.number("max_pages", max_pages_, 0, 100);
  }

  [[nodiscard]] std::vector<Job> enrich(const model::Lead& lead) const override {
    if (lead.node.type != "domain" && lead.node.type != "ip") return {};
    return {look_into(ask(lead.node.type, lead.node.key, true), lead.score)};
  }

  [[nodiscard]] Job interpret(const std::string& query, const std::string& kind) const override {
    const std::optional<std::string> address = model::to_address(query);
    const std::optional<std::string> domain = model::to_domain(query);
    const std::vector<std::pair<std::string, std::optional<std::string>>> readings{
        {"ip", address},
        {"file", to_file_hash(query)},
        {"domain", domain},
        {"url", query.contains('/') || kind == "url" ? std::optional{query} : std::nullopt},
        {"resolutions", address ? address : domain},
        {"subdomains", domain}};
    for (const auto& [as, subject] : readings) {
      if (subject && (kind.empty() || kind == as)) return ask(as, *subject, true);
    }
    throw std::invalid_argument{kind.empty() ? "write a domain, an IP address, a URL, or a file's MD5, SHA-1 or SHA-256"
                                             : "it does not suit --kind " + kind};
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    std::string_view cursor = job.cursor;
    model::take_until(cursor, ' ');
    return {.url = profile.base_url + path_of(job.question) +
                   (cursor.empty() ? "" : "&cursor=" + net::escape_query_value(cursor)),
            .headers = {{"x-apikey", profile.api_key.value_or("")}}};
  }

  [[nodiscard]] Verdict classify(const Job& /*job*/, const net::Response& response) const override {
    const Json body = error_body(response);
    const Field error = Field{body}["error"];
    const std::string code = error["code"].text();
    if (code.empty())
      return response.status == 401 ? make_failure(FailureKind::bad_credentials, response) : usual_verdict(response);
    if (code == "NotFoundError") return {};
    static const std::map<std::string, FailureKind> meanings{
        {"QuotaExceededError", FailureKind::quota_spent},
        {"TooManyRequestsError", FailureKind::throttled},
        {"NotAvailableYet", FailureKind::throttled},
        {"AuthenticationRequiredError", FailureKind::bad_credentials},
        {"WrongCredentialsError", FailureKind::bad_credentials},
        {"UserNotActiveError", FailureKind::bad_credentials},
        {"BadRequestError", FailureKind::bad_input},
        {"InvalidArgumentError", FailureKind::bad_input},
        {"ForbiddenError", FailureKind::bad_input}};
    Verdict meaning = make_failure(meanings.contains(code) ? meanings.at(code) : FailureKind::outage, response,
                                   fmt::format("{}: {}", code, error["message"].text()));
    // Only this question has to wait.
    meaning.error().suspect = code == "NotAvailableYet";
    return meaning;
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    const Json body = model::parse_json(response.body);
    const Field answer{body};
    const auto& [source, kind, subject] = job.question;
    if (answer["error"]) return {.summary = model::serialize_json(OrderedJson{{"subject", subject}, {"known", false}})};
    return kind == "resolutions" || kind == "subdomains" ? read_page(job, answer) : read_report(job, answer["data"]);
  }

 private:
  [[nodiscard]] Observation read_report(const Job& job, Field object) const {
    const Field attributes = object["attributes"];
    require(attributes.json().is_object(), "data.attributes");
    Observation seen;
    const Node node = node_of(job.question, object);
    OrderedJson report = attributes["last_analysis_stats"].pick({"malicious", "suspicious", "harmless", "undetected"});
    report.update(
        attributes.pick({"reputation", "last_analysis_date", "registrar", "creation_date", "asn", "as_owner", "country",
                         "last_final_url", "title", "meaningful_name", "type_description", "md5"}));
    spell_out_times(report, attributes);
    seen.graph.add(node, model::serialize_json(OrderedJson{{"virustotal", report}}));
    OrderedJson summary{{node.type, node.key}};
    summary.update(report);
    seen.summary = model::serialize_json(summary);

    for (const Field record : attributes["last_dns_records"].items()) {
      const auto address = model::to_address(record["value"].text());
      if (address && record["type"].text().starts_with('A')) seen.graph.link(node, "resolves_to", {"ip", *address});
    }
    if (node.type == "url") {
      if (const auto host = seen.graph.add_domain(model::host_of(node.key))) seen.graph.link(node, "hosted_on", *host);
    }
    if (auto finding = judge(node, attributes)) {
      if (node.type == "domain")
        seen.evidence.push_back(
            {.domain = node.key, .points = 25, .reason = finding->reasons.front(), .signal = "detections"});
      seen.findings.push_back(std::move(*finding));
    }
    if (node.type == "domain" && max_pages_ > 0) {
      for (const char* relation : {"resolutions", "subdomains"}) {
        seen.follow_ups.push_back(follow_up(ask(relation, node.key, true), job));
      }
    }
    return seen;
  }

  [[nodiscard]] std::optional<model::Finding> judge(const Node& node, Field attributes) const {
    const std::uint64_t detections = attributes["last_analysis_stats"]["malicious"].number().value_or(0);
    if (detections < min_detections_) return std::nullopt;
    const std::vector<std::string> engines = engines_that_object(attributes["last_analysis_results"]);
    return model::Finding{.kind = "reputation",
                          .key = node.type + ' ' + node.key,
                          .subject = node.key,
                          .score = 55 + (5 * static_cast<int>(std::min<std::uint64_t>(detections, 8))),
                          .reasons = {fmt::format("{} of VirusTotal's engines call it malicious{}{}", detections,
                                                  engines.empty() ? "" : ", among them ", fmt::join(engines, ", "))}};
  }

  /// The cursor is the number of pages read, a space, and VirusTotal's own. No URL from a body is ever followed.
  [[nodiscard]] Observation read_page(const Job& job, Field answer) const {
    require(answer["data"].json().is_array(), "list in data");
    const auto& [source, kind, subject] = job.question;
    Observation seen;
    OrderedJson rows = OrderedJson::array();
    for (const Field item : answer["data"].items()) {
      const Field attributes = item["attributes"];
      const auto name = seen.graph.add_domain((kind == "subdomains" ? item["id"] : attributes["host_name"]).text());
      const auto address = model::to_address(attributes["ip_address"].text());
      if (!name) continue;
      rows.push_back({{"name", name->key}});
      if (kind == "subdomains") continue;
      rows.back()["address"] = model::or_null(address.value_or(""));
      if (!address) continue;
      seen.graph.link(*name, "resolves_to", {"ip", *address});
      if (attributes["ip_address_last_analysis_stats"]["malicious"].number() >= min_detections_ && job.cursor.empty() &&
          seen.follow_ups.size() < max_addresses_followed) {
        seen.follow_ups.push_back(follow_up(ask("ip", *address, true), job));
      }
    }
    std::string_view place = job.cursor;
    const std::uint64_t pages = model::parse_unsigned(model::take_until(place, ' ')).value_or(0) + 1;
    const Json& cursor = answer["meta"]["cursor"].json();
    const bool more = cursor.is_string() && !cursor.get_ref<const std::string&>().empty();
    if (more && pages < max_pages_) seen.next = fmt::format("{} {}", pages, cursor.get<std::string>());
    seen.summary =
        model::serialize_json(OrderedJson{{"subject", subject}, {"page", pages}, {"more", more}, {kind, rows}});
    return seen;
  }

  /// Even google.com has one.
  std::uint64_t min_detections_ = 3;
  std::uint64_t max_pages_ = 2;
};

}  // namespace

std::unique_ptr<Service> make_virustotal() { return std::make_unique<VirusTotal>(); }

}  // namespace weir::sources
