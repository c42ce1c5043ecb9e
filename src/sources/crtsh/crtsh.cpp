#include <algorithm>

#include <fmt/format.h>

#include "../adapters.hpp"
#include "../reading.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

/// crt.sh stops there without saying so.
constexpr std::size_t row_limit = 10'000;

/// The subject is a watched domain as it is written: a leading dot is the whole tree.
bool concerns(std::string_view subject, std::string_view name) {
  const std::string_view domain = subject.substr(subject.starts_with('.') ? 1 : 0);
  if (name == domain || (subject.starts_with('.') && model::is_within(name, domain))) return true;
  return name.starts_with("*.") && domain.substr(domain.find('.') + 1) == name.substr(2);
}

std::vector<std::string> names_of(Field row) {
  std::vector<std::string> names;
  const Json& joined = row["name_value"].json();
  for (std::string_view rest = joined.is_string() ? joined.get_ref<const std::string&>() : std::string_view{};
       !rest.empty();) {
    model::append_readings(model::take_until(rest, '\n'), names);
  }
  model::append_readings(row["common_name"].text(), names);
  std::erase_if(names, std::not_fn(model::is_host_name));
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::optional<std::string> serial_of(Field row) {
  const std::string hex = row["serial_number"].text();
  if (hex.empty() || hex.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) return std::nullopt;
  return model::from_hex(std::string(hex.size() % 2, '0') + hex);
}

class CrtSh final : public Service {
 public:
  CrtSh()
      : Service{{.name = "crtsh",
                 .base_url = "https://crt.sh",
                 .allowance = {.rate = {5, 1min}},
                 .max_requests = 1,
                 .serves = {"domains", "domain_files"},
                 .discloses = "each watched domain, once",
                 .kinds = {"certificates"},
                 .by_default = true}} {}

  void configure(Options& options) override { options.number("max_domains", max_domains_, 1, 100'000); }

  [[nodiscard]] std::vector<Job> polls() const override {
    std::vector<Job> jobs;
    for (const std::string& domain : searchable()) {
      if (jobs.size() < max_domains_) jobs.push_back(poll(ask("certificates", domain)));
    }
    return jobs;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    const std::size_t domains = searchable().size();
    if (domains <= max_domains_) return {};
    return {fmt::format("only the first {} of {} domains get their existing certificates; raise max_domains for more",
                        max_domains_, domains)};
  }

  [[nodiscard]] Job interpret(const std::string& query, const std::string& /*kind*/) const override {
    return ask("certificates",
               '.' + understood(model::to_domain(query.substr(query.starts_with('.') ? 1 : 0)), "a domain"));
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    const std::string& subject = job.question.subject;
    return {.url = fmt::format("{}/?identity={}&output=json&exclude=expired&deduplicate=Y", profile.base_url,
                               net::escape_query_value(subject.substr(subject.starts_with('.') ? 1 : 0))),
            .timeout = 2 * search_timeout};
  }

  /// An overloaded crt.sh says 200 with whatever it has, such as half an array.
  [[nodiscard]] Verdict classify(const Job& /*job*/, const net::Response& response) const override {
    const std::string_view body = model::trim(response.body);
    if (response.status != 200 || (body.starts_with('[') && body.ends_with(']'))) return usual_verdict(response);
    return make_failure(FailureKind::outage, response, "the body is not a list");
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    const Json body = model::parse_json(response.body);
    Observation seen{.coverage = Coverage::complete};
    OrderedJson rows = OrderedJson::array();
    // The limit applies before a certificate's matching names are joined into one row.
    std::uint64_t matches = 0;
    for (const Field row : Field{body}.items()) {
      require(row["id"].number() && row["name_value"], "id and names in each row");
      matches += row["result_count"].number().value_or(1);
      model::PastCertificate certificate{.id = row["id"].number().value_or(0),
                                         .item = job.question.subject,
                                         .names = names_of(row),
                                         .issuer = row["issuer_name"].text(),
                                         .serial = serial_of(row),
                                         .logged_at = model::parse_time(row["entry_timestamp"].text()),
                                         .not_before = model::parse_time(row["not_before"].text()),
                                         .not_after = model::parse_time(row["not_after"].text())};
      for (const std::string& name : certificate.names) {
        if (!concerns(job.question.subject, name)) continue;
        certificate.watched_names.push_back(model::printable(name, 300));
        seen.graph.add_domain(model::without_wildcard(name));
      }
      if (certificate.watched_names.empty()) continue;
      rows.push_back({{"id", certificate.id},
                      {"not_after", row["not_after"].text()},
                      {"issuer", certificate.issuer},
                      {"names", certificate.names}});
      seen.past_certificates.push_back(std::move(certificate));
    }
    if (std::max<std::uint64_t>(matches, body.size()) >= row_limit) {
      seen.coverage = Coverage::cut;
      seen.caveat = "crt.sh stops at 10,000 rows, so this list of existing certificates is incomplete";
    }
    seen.summary = model::serialize_json(OrderedJson{{"domain", job.question.subject}, {"certificates", rows}});
    return seen;
  }

 private:
  /// Not a whole top-level domain, and not what lies in a tree that is asked about anyway.
  [[nodiscard]] std::vector<std::string> searchable() const {
    std::vector<std::string> domains;
    std::ranges::copy_if(interests.domains, std::back_inserter(domains), [&](const std::string& watched) {
      const std::string name = watched.substr(watched.starts_with('.') ? 1 : 0);
      const std::optional<std::string> registered = model::registered_domain(name);
      if (!registered) return false;
      for (std::string_view above = name; above.size() >= registered->size(); model::take_until(above, '.')) {
        const std::string tree = '.' + std::string{above};
        if (tree != watched && interests.domains.contains(tree)) return false;
      }
      return true;
    });
    return domains;
  }

  std::uint64_t max_domains_ = 100;
};

}  // namespace

std::unique_ptr<Service> make_crtsh() { return std::make_unique<CrtSh>(); }

}  // namespace weir::sources
