#include <sstream>

#include <fmt/format.h>

#include "../adapters.hpp"
#include "../changes.hpp"
#include "banners.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t banners_in_a_page = 100;
/// Shodan's crawlers miss an open port now and then.
constexpr int polls_until_closed = 3;
/// A host drops out of the index, or out of a query's results, for longer.
constexpr int polls_until_forgotten = 30;
constexpr std::size_t max_page_bytes = 32'000'000;

/// A search's cursor.
struct Paging {
  std::uint64_t page = 1;
  std::uint64_t gathered = 0;
  bool restarted = false;

  static Paging of(const Job& job) {
    Paging paging;
    if (!job.cursor.empty()) std::istringstream{job.cursor} >> paging.page >> paging.gathered >> paging.restarted;
    return paging;
  }
  [[nodiscard]] std::string text() const { return fmt::format("{} {} {:d}", page, gathered, restarted); }
};

Observation read_host(const Job& job, const net::Response& response) {
  const std::string& address = job.question.subject;
  Observation seen{.polls_until_gone = polls_until_closed};
  // Not being indexed is no proof that a port has closed.
  if (response.status == 404) {
    seen.summary = model::serialize_json(OrderedJson{{"address", address}, {"known", false}});
    seen.coverage = Coverage::unsure;
    seen.polls_until_gone = polls_until_forgotten;
    return seen;
  }
  const Json body = model::parse_json(response.body);
  const Field host{body};
  require(host["data"].json().is_array(), "list of banners");
  shodan::read_host(host, address, seen.graph);
  OrderedJson summary{{"address", address}};
  summary.update(host.pick({"org", "asn", "country_code", "hostnames", "last_update"}));
  OrderedJson& services = summary["services"] = OrderedJson::array();
  for (const Field banner : host["data"].items()) {
    if (auto row = shodan::read_banner(banner, address, seen)) services.push_back(std::move(*row));
  }
  if (!services.empty() && services.size() == host["data"].json().size()) seen.coverage = Coverage::complete;
  seen.summary = model::serialize_json(summary);
  return seen;
}

Observation read_subdomains(const Job& job, Field answer) {
  require(answer["data"].json().is_array(), "list of records");
  Observation seen;
  OrderedJson records = OrderedJson::array();
  for (const Field record : answer["data"].items()) {
    const std::string prefix = record["subdomain"].text();
    const std::string owner = prefix + (prefix.empty() ? "" : ".") + job.question.subject;
    const std::string type = record["type"].text();
    const std::string value = record["value"].text();
    const auto name = seen.graph.add_domain(owner);
    records.push_back({{"name", name ? name->key : owner}, {"type", type}, {"value", value}});
    // A wildcard is listed, but is not a host of the graph.
    if (!name) continue;
    if (const auto address = model::to_address(value); address && (type == "A" || type == "AAAA")) {
      seen.graph.link(*name, "resolves_to", {"ip", *address});
    } else if (const auto target = type == "CNAME" ? seen.graph.add_domain(value) : std::nullopt) {
      seen.graph.link(*name, "alias_of", *target);
    }
  }
  if (answer["more"].json() == true) seen.caveat = "Shodan has more records than this one page";
  seen.summary = model::serialize_json(OrderedJson{{"domain", job.question.subject}, {"records", records}});
  return seen;
}

Observation read_account(Field answer) {
  require(answer["query_credits"].number().has_value(), "query_credits");
  OrderedJson summary = answer.pick({"plan", "query_credits"});
  summary["monthly_credits"] = answer["usage_limits"]["query_credits"].json();
  return {.summary = model::serialize_json(summary)};
}

class Shodan final : public Service {
 public:
  Shodan()
      : Service{{.name = "shodan",
                 .base_url = "https://api.shodan.io",
                 .api_key = "",
                 .allowance = {.rate = {60, 1min}, .even = true, .monthly_quota = 100},
                 .poll_interval = 24h,
                 .max_requests = 4,
                 .serves = {"hosts", "shodan_queries"},
                 .discloses = "the watched hosts and queries, and the names and addresses behind findings",
                 .kinds = {"host", "search", "resolve", "subdomains", "account"}}} {}

  void configure(Options& options) override { options.number("max_pages", max_pages_, 1, 1000); }

  [[nodiscard]] std::vector<Job> polls() const override {
    std::vector<Job> jobs;
    jobs.reserve(interests.hosts.size() + interests.shodan_queries.size());
    for (const std::string& host : interests.hosts) jobs.push_back(poll(about_host(host)));
    for (const std::string& query : interests.shodan_queries) jobs.push_back(poll(ask("search", query, true)));
    return jobs;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    const auto searches = std::ranges::count(polls(), true, &Job::paid);
    const std::int64_t credits = searches * (std::chrono::days{31} / profile.poll_interval.value_or(24h));
    const std::int64_t quota = profile.allowance.monthly_quota.value_or(credits);
    if (credits * 10 <= quota * 9) return {};
    return {
        fmt::format("networks and queries need at least {} query credits a month, and may use nine tenths of {}; "
                    "raise monthly_quota or poll_interval, or they will pause until each month ends",
                    credits, quota)};
  }

  [[nodiscard]] std::vector<Job> enrich(const model::Lead& lead) const override {
    if (lead.node.type != "domain") return {};
    return {look_into(ask("resolve", lead.node.key), lead.score)};
  }

  [[nodiscard]] Job interpret(const std::string& query, const std::string& kind) const override {
    if (kind == "account" || (kind.empty() && query == "account")) return ask("account", "");
    if (kind == "host") return ask(kind, understood(model::to_address(query), "an IP address"));
    if (kind == "resolve" || kind == "subdomains") {
      return ask(kind, understood(model::to_domain(query), "a host name"), kind == "subdomains");
    }
    if (const auto host = model::to_network(query)) return kind.empty() ? about_host(*host) : ask(kind, query, true);
    if (const auto domain = model::to_domain(query); domain && kind.empty()) return ask("resolve", *domain);
    return ask("search", query, true);
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    const auto& [source, kind, subject] = job.question;
    const auto get = [&](const std::string& path, const std::string& query = "") {
      return net::Request{.url = fmt::format("{}{}?{}key={}", profile.base_url, path, query,
                                             net::escape_query_value(profile.api_key.value_or(""))),
                          .max_body = max_page_bytes};
    };
    if (kind == "host") return get("/shodan/host/" + subject);
    if (kind == "resolve") return get("/dns/resolve", fmt::format("hostnames={}&", subject));
    if (kind == "account") return get("/api-info");
    net::Request slow =
        kind == "subdomains"
            ? get("/dns/domain/" + subject)
            : get("/shodan/host/search",
                  fmt::format("query={}&page={}&", net::escape_query_value(subject), Paging::of(job).page));
    slow.timeout = search_timeout;
    return slow;
  }

  [[nodiscard]] Verdict classify(const Job& job, const net::Response& response) const override {
    const std::string error = Field{error_body(response)}["error"].text();
    const std::string said = model::to_lower_ascii(error);
    const auto is = [&](FailureKind kind) { return make_failure(kind, response, error); };
    if (said.contains("no information available") || said.contains("cursor timed out")) return {};
    if (said.contains("query credits")) return is(FailureKind::quota_spent);
    if (said.contains("rate limit")) return is(FailureKind::throttled);
    // One filter that the plan lacks should not stop the other polls.
    if (job.question.kind == "search" && said.contains("filter")) return is(FailureKind::bad_input);
    // A 403 that is not Shodan's own comes from the bot check in front of it.
    if (response.status == 401 || said.contains("api key") || (response.status == 403 && !error.empty())) {
      return is(FailureKind::bad_credentials);
    }
    if (error.empty()) return usual_verdict(response);
    if (response.status == 400 || said.starts_with("invalid")) return is(FailureKind::bad_input);
    Verdict outage = is(response.status == 429 ? FailureKind::throttled : FailureKind::outage);
    outage.error().suspect = response.status != 429 && said.contains("query was invalid");
    return outage;
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    const std::string& kind = job.question.kind;
    if (kind == "host") return read_host(job, response);
    const Json body = model::parse_json(response.body);
    const Field answer{body};
    if (kind == "search") return answer["error"] ? restart(job) : read_page(job, answer);
    if (kind == "account") return read_account(answer);
    if (answer["error"])
      return {.summary = model::serialize_json(OrderedJson{{"name", job.question.subject}, {"known", false}})};
    return kind == "resolve" ? read_resolution(job, answer) : read_subdomains(job, answer);
  }

  [[nodiscard]] std::vector<model::Finding> assess(const model::Question& question,
                                                   const std::vector<model::Change>& changes,
                                                   bool baseline) const override {
    if (baseline) return {};
    std::vector<model::Finding> findings = report_changes("host_change", question, changes, shodan::score_host_change);
    for (model::Finding& finding : findings) {
      if (model::to_address(finding.subject)) finding.lead = Node{"ip", finding.subject};
    }
    return findings;
  }

 private:
  [[nodiscard]] Job about_host(const std::string& host) const {
    return host.contains('/') ? ask("search", "net:" + host, true) : ask("host", host);
  }

  [[nodiscard]] Observation read_resolution(const Job& job, Field answer) const {
    const std::string& name = job.question.subject;
    require(answer.json().contains(name), "member for the name");
    const std::optional<std::string> address = model::to_address(answer[name].text());
    Observation seen{.summary = model::serialize_json(
                         OrderedJson{{"name", name}, {"address", model::or_null(address.value_or(""))}})};
    if (!address) return seen;
    seen.graph.link({"domain", name}, "resolves_to", {"ip", *address});
    seen.follow_ups.push_back(follow_up(ask("host", *address), job));
    return seen;
  }

  /// Shodan has forgotten the search. Starting over costs its credits again, so it is done once.
  static Observation restart(const Job& job) {
    if (!Paging::of(job).restarted) return {.next = Paging{.restarted = true}.text(), .coverage = Coverage::broken};
    return {.coverage = Coverage::broken, .caveat = "Shodan dropped the search twice before its last page"};
  }

  [[nodiscard]] Observation read_page(const Job& job, Field answer) const {
    const std::optional<std::uint64_t> total = answer["total"].number();
    require(answer["matches"].json().is_array() && total, "matches and total");
    Observation seen{.polls_until_gone = polls_until_closed};
    OrderedJson services = OrderedJson::array();
    for (const Field banner : answer["matches"].items()) {
      if (auto row = shodan::read_banner(banner, "", seen)) services.push_back(std::move(*row));
    }
    Paging paging = Paging::of(job);
    paging.gathered += services.size();
    seen.summary = model::serialize_json(
        OrderedJson{{"query", job.question.subject}, {"total", *total}, {"page", paging.page}, {"services", services}});
    // A short page is not the last one, and an empty result is also what a filter outside the plan gives.
    const bool pages_left = paging.page * banners_in_a_page < total;
    const bool more = pages_left && !answer["matches"].json().empty();
    if (more && paging.page < max_pages_) {
      ++paging.page;
      seen.next = paging.text();
    } else if (more) {
      seen.caveat = fmt::format("only {} of {} services were read; narrow the query or raise sources.shodan.max_pages",
                                paging.gathered, *total);
    } else if (paging.gathered < total) {
      // Totals drift while a search is paged, so this is routine: it proves no absence, and casts no doubt.
      seen.caveat = fmt::format("Shodan gave {} of the {} services that it counts, so this poll ends none",
                                paging.gathered, *total);
    } else {
      // A service can leave any other query's results and still be open.
      const std::string& query = job.question.subject;
      const bool is_network = query.starts_with("net:") && !query.contains(' ');
      seen.coverage = is_network && total > 0U ? Coverage::complete : Coverage::unsure;
      if (seen.coverage == Coverage::unsure) seen.polls_until_gone = polls_until_forgotten;
    }
    const bool is_more_than_drift = !more && paging.gathered + std::max<std::uint64_t>(*total / 10, 1) < total;
    if (total > max_pages_ * banners_in_a_page || (pages_left && !more) || is_more_than_drift)
      seen.coverage = Coverage::cut;
    return seen;
  }

  std::uint64_t max_pages_ = 5;
};

}  // namespace

std::unique_ptr<Service> make_shodan() { return std::make_unique<Shodan>(); }

}  // namespace weir::sources
