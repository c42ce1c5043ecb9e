#include <algorithm>
#include <array>
#include <ranges>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include "../adapters.hpp"
#include "../reading.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/output.hpp"
#include "weir/model/text.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

OrderedJson date_of(Field domain, std::string_view action) {
  for (const Field event : domain["events"].items()) {
    const auto time = model::parse_time(event["eventDate"].text());
    if (time && event["eventAction"].text() == action) return model::iso_time(*time);
  }
  return {};
}

/// The name or organisation on its vCard, or else its handle.
std::string registrar_of(Field domain) {
  for (const Field entity : domain["entities"].items()) {
    if (!std::ranges::contains(entity["roles"].texts(), "registrar")) continue;
    const std::vector<Field> card = entity["vcardArray"].items();
    for (const std::string_view name : {"fn", "org"}) {
      for (const Field property : card.empty() ? card : card.back().items()) {
        const std::vector<Field> parts = property.items();
        if (parts.size() < 2 || parts.front().text() != name) continue;
        // An organisation may be a list: its name, and then its units.
        const std::vector<Field> units = parts.back().items();
        if (std::string value = (units.empty() ? parts.back() : units.front()).text(); !value.empty()) return value;
      }
    }
    return entity["handle"].text();
  }
  return {};
}

void weigh_age(const std::string& name, const std::string& registered_at, Observation& seen) {
  const std::chrono::seconds age{std::time(nullptr) - model::parse_time(registered_at).value_or(0)};
  for (const auto& [days, points] : {std::pair{7, 25}, {30, 15}, {90, 5}}) {
    if (age > std::chrono::days{days}) continue;
    seen.evidence.push_back({.domain = name,
                             .points = points,
                             .reason = fmt::format("it was registered on {}, less than {} days before it was looked up",
                                                   registered_at.substr(0, registered_at.find('T')), days)});
    return;
  }
}

Observation read_domain(const std::string& name, const net::Response& response) {
  OrderedJson registration{
      {"registered", false}, {"registered_at", nullptr}, {"expires_at", nullptr}, {"registrar", nullptr}};
  // The body may have the holder's address.
  Observation seen{.keep_body = false};
  if (response.status == 200) {
    const Json body = model::parse_json(response.body);
    const Field domain{body};
    require(domain["ldhName"] || domain["events"], "domain object");
    const std::string registrar = registrar_of(domain);
    registration = {{"registered", true},
                    {"registered_at", date_of(domain, "registration")},
                    {"expires_at", date_of(domain, "expiration")},
                    {"registrar", model::or_null(registrar)}};
    if (registration["registered_at"].is_string()) weigh_age(name, registration["registered_at"], seen);
    if (!registrar.empty()) seen.graph.link({"domain", name}, "registered_through", {"registrar", registrar});
  }
  seen.graph.add({"domain", name}, model::serialize_json(registration));
  OrderedJson summary{{"domain", name}};
  summary.update(registration);
  seen.summary = model::serialize_json(summary);
  return seen;
}

/// Some registries throttle under another status than 429, and say so only in the body.
bool reports_throttling(const net::Response& response, const std::string& domain) {
  // The body may repeat the domain, whose owner can put any word in it.
  const std::string text = boost::erase_all_copy(model::to_lower_ascii(response.body.substr(0, 2000)), domain);
  return std::ranges::any_of(
      std::array{"too fast", "too many", "rate limit", "limit exceeded", "quota", "throttl", "try again later"},
      [&](const char* phrase) { return text.contains(phrase); });
}

std::string add_trailing_slash(std::string_view url) { return fmt::format("{}{}", url, url.ends_with('/') ? "" : "/"); }

class Rdap final : public Service {
 public:
  Rdap()
      : Service{{.name = "rdap",
                 .base_url = "https://data.iana.org/rdap/dns.json",
                 .allowance = {.rate = {10, 1min}},
                 .discloses = "the registered domain of each finding, at the registry that this list names for it",
                 .kinds = {"domain"},
                 .redirects = true,
                 .by_default = true}} {}

  void configure(Options& options) override {
    options.texts("servers", [this](const std::string& text) {
      std::string_view url = model::trim(text);
      const std::string_view written_suffix = model::take_until(url, ' ');
      url = model::trim(url);
      // to_domain needs two labels, and a suffix may have one.
      const auto name =
          model::to_domain(fmt::format("a{}{}", written_suffix.starts_with('.') ? "" : ".", written_suffix));
      if (!name || url.empty() || url.find_first_of("?#@") != std::string_view::npos)
        throw std::invalid_argument{
            R"(write a suffix, a space and a URL without a query or a password, such as "sk https://rdap.example/sk/")"};
      std::ignore = net::Url::parse_secure(url);
      configured_servers_[name->substr(2)] = add_trailing_slash(url);
    });
  }

  [[nodiscard]] std::vector<Job> enrich(const model::Lead& lead) const override {
    const auto domain = lead.node.type == "domain" ? model::registered_domain(lead.node.key) : std::nullopt;
    if (!domain) return {};
    Job job = look_into(about(*domain), lead.score);
    job.fresh_for = std::chrono::weeks{1};
    return {job};
  }

  [[nodiscard]] Job interpret(const std::string& query, const std::string& /*kind*/) const override {
    const std::string name = understood(model::to_domain(query), "a domain");
    return about(understood(model::registered_domain(name), "a domain, not a public suffix"));
  }

  [[nodiscard]] std::optional<Job> directory() const override {
    if (!profile.base_url.ends_with(".json")) return std::nullopt;
    Job job = ask("servers", profile.base_url);
    job.fresh_for = std::chrono::weeks{1};
    return job;
  }

  [[nodiscard]] std::vector<std::string> route(const std::vector<model::Question>& questions,
                                               const std::string& listed) const override {
    Json servers = directory() ? model::deserialize_json(listed) : Json::object();
    servers.update(configured_servers_);
    std::vector<std::string> bases(questions.size());
    for (auto&& [question, base] : std::views::zip(questions, bases)) {
      for (std::string_view suffix = question.subject; !suffix.empty() && base.empty(); model::take_until(suffix, '.'))
        base = Field{servers}[suffix].text();
      if (base.empty() && !directory()) base = profile.base_url + '/';
    }
    return bases;
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    if (job.question.kind == "servers") return {.url = profile.base_url, .timeout = search_timeout};
    return {.url = job.cursor + "domain/" + job.question.subject, .headers = {{"Accept", "application/rdap+json"}}};
  }

  [[nodiscard]] Verdict classify(const Job& job, const net::Response& response) const override {
    if (job.question.kind == "servers") return usual_verdict(response);
    const Json body = error_body(response);
    const std::string title = Field{body}["title"].text();
    // A page of HTML is a proxy's or a web server's, and says nothing about the domain.
    if (response.status == 404 && !model::trim(model::without_bom(response.body)).starts_with('<')) return {};
    if (response.status / 100 == 4 && reports_throttling(response, job.question.subject))
      return make_failure(FailureKind::throttled, response, title);
    const bool refused = response.status == 400 || response.status == 422 || response.status == 501;
    return refused && body.is_object() ? make_failure(FailureKind::bad_input, response, title)
                                       : usual_verdict(response, title);
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    return job.question.kind == "servers" ? read_servers(response) : read_domain(job.question.subject, response);
  }

 private:
  [[nodiscard]] Job about(const std::string& domain) const {
    Job job = ask("domain", domain);
    job.needs_route = true;
    return job;
  }

  /// No name leaves in the clear, and only a list on this machine may point to it.
  [[nodiscard]] bool is_usable(const std::string& server) const {
    try {
      return !net::Url::parse_secure(server).authority.is_loopback() ||
             net::Url::parse(profile.base_url).authority.is_loopback();
    } catch (const net::Error&) {
      return false;
    }
  }

  [[nodiscard]] Observation read_servers(const net::Response& response) const {
    const Json body = model::parse_json(response.body);
    Json servers = Json::object();
    for (const Field service : Field{body}["services"].items()) {
      const std::vector<Field> lists = service.items();
      if (lists.size() != 2) continue;
      const std::vector<std::string> urls = lists.back().texts();
      const auto usable = std::ranges::find_if(urls, [&](const std::string& url) { return is_usable(url); });
      if (usable == urls.end()) continue;
      for (const std::string& suffix : lists.front().texts()) {
        servers[model::to_lower_ascii(suffix)] = add_trailing_slash(*usable);
      }
    }
    require(!servers.empty(), "usable server");
    return {.summary = model::serialize_json(servers)};
  }

  /// Base URLs by suffix. They take precedence over the list.
  Json configured_servers_ = Json::object();
};

}  // namespace

std::unique_ptr<Service> make_rdap() { return std::make_unique<Rdap>(); }

}  // namespace weir::sources
