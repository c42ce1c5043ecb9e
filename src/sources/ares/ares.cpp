#include <algorithm>

#include <fmt/format.h>

#include "../adapters.hpp"
#include "../changes.hpp"
#include "companies.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t companies_in_a_page = 100;
/// ARES refuses a search with more matches.
constexpr std::uint64_t max_matches = 1000;
/// For fewer companies the feed costs more calls than it saves.
constexpr std::size_t companies_worth_the_feed = 10;
/// While the feed names no change, a register is read once in this many polls.
constexpr int polls_per_register = 7;
constexpr std::size_t batches_followed = 8;
constexpr const char* unregistered = "not in the register";

bool is_feed(const Job& job) { return job.question.kind == "feed" || job.question.kind == "batch"; }

class Ares final : public Service {
 public:
  Ares()
      : Service{{.name = "ares",
                 .base_url = "https://ares.gov.cz/ekonomicke-subjekty-v-be/rest",
                 .allowance = {.rate = {30, 1min}},
                 .poll_interval = 24h,
                 .serves = {"companies", "company_files", "company_names"},
                 .discloses = "the watched company numbers and names",
                 .kinds = {"company", "register", "name"}}} {}

  [[nodiscard]] std::vector<Job> polls() const override {
    std::vector<Job> jobs;
    if (uses_feed()) jobs.push_back(poll(ask("feed", "vr")));
    for (const std::string& id : interests.companies) jobs.push_back(poll(ask("company", id)));
    for (const std::string& name : interests.company_names) jobs.push_back(poll(ask("name", name)));
    return jobs;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> odd;
    std::ranges::remove_copy_if(interests.companies, std::back_inserter(odd), model::has_check_digit);
    if (odd.empty()) return {};
    return {fmt::format("watched as written, though the check digit is wrong, as it is for a few real companies: {}",
                        model::printable(fmt::to_string(fmt::join(odd, ", ")), 200))};
  }

  [[nodiscard]] Job interpret(const std::string& query, const std::string& kind) const override {
    const std::optional<std::string> id = model::to_company_id(query);
    if (kind == "name" || (kind.empty() && !id)) return ask("name", query);
    return ask(kind.empty() ? "company" : kind, understood(id, "a company number (IČO) of up to 8 digits"));
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    const auto& [source, kind, subject] = job.question;
    const std::string subjects = profile.base_url + "/ekonomicke-subjekty";
    const auto post = [](std::string url, const Json& body) {
      return net::Request{.url = std::move(url),
                          .headers = {{"Content-Type", "application/json"}},
                          .timeout = search_timeout,
                          .body = model::serialize_json(body)};
    };
    if (kind == "company") return {.url = subjects + '/' + subject};
    if (kind == "register") return {.url = subjects + "-vr/" + subject, .timeout = search_timeout};
    if (kind == "feed") return post(subjects + "-notifikace/vyhledat", {{"datovyZdroj", subject}});
    if (kind == "batch") {
      return {.url = subjects + "-notifikace/datovy-zdroj/vr/cislo-davky/" + subject, .timeout = search_timeout};
    }
    return post(subjects + "/vyhledat",
                {{"obchodniJmeno", subject}, {"start", start_of(job)}, {"pocet", companies_in_a_page}});
  }

  [[nodiscard]] Verdict classify(const Job& job, const net::Response& response) const override {
    const Json body = error_body(response);
    const std::string code = Field{body}["kod"].text();
    const std::string detail = Field{body}["subKod"].text();
    if (response.status == 404 && code == "NENALEZENO") return {};
    // Without the feed, polling goes on.
    if (is_feed(job) && body.is_object() && (response.status == 400 || response.status == 404)) return {};
    if (detail == "VYSTUP_PRILIS_MNOHO_VYSLEDKU") {
      return make_failure(FailureKind::bad_input, response, "over 1,000 companies have this name; write more of it");
    }
    const std::string message = code.empty() ? "" : code + ' ' + detail;
    if (code == "CHYBA_VSTUPU") return make_failure(FailureKind::bad_input, response, message);
    return code.empty()
               ? usual_verdict(response)
               : make_failure(response.status == 429 ? FailureKind::throttled : FailureKind::outage, response, message);
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    if (response.status != 200) return read_absence(job);
    const Json body = model::parse_json(response.body);
    const Field answer{body};
    const auto& [source, kind, subject] = job.question;
    if (kind == "company") return read_subject(job, answer);
    if (kind == "register") return ares::read_register(subject, answer);
    if (kind == "name") return read_matches(job, answer);
    return kind == "feed" ? read_batches(answer) : read_batch(answer);
  }

  [[nodiscard]] std::vector<model::Finding> assess(const model::Question& question,
                                                   const std::vector<model::Change>& changes,
                                                   bool baseline) const override {
    if (baseline) return {};
    if (question.kind != "name") return report_changes("company_change", question, changes, ares::score_company_change);
    return report_changes("company_namesake", question, changes, [&](const model::Change& change) {
      return change.before || interests.companies.contains(change.about) ? 0 : 60;
    });
  }

 private:
  [[nodiscard]] bool uses_feed() const { return interests.companies.size() >= companies_worth_the_feed; }
  static std::uint64_t start_of(const Job& job) { return model::parse_unsigned(job.cursor).value_or(0); }

  /// A watched job that an answer from the last so many polls makes needless.
  [[nodiscard]] Job again(std::string kind, std::string subject, int unless_within_polls = 0) const {
    Job job = poll(ask(std::move(kind), std::move(subject)));
    job.fresh_for = std::max(job.fresh_for * unless_within_polls - job.fresh_for / 2, 0s);
    return job;
  }

  [[nodiscard]] Observation read_absence(const Job& job) const {
    const auto& [source, kind, subject] = job.question;
    Observation seen{.summary = model::serialize_json(OrderedJson{{"query", subject}, {"known", false}})};
    if (kind == "company") {
      seen.facts.push_back({.about = subject, .what = "status", .value = unregistered});
      if (job.watched)
        seen.graph.add({"company", subject}, model::serialize_json(OrderedJson{{"status", unregistered}}));
      seen.caveat = "ARES knows no company with this number";
    } else if (kind == "register") {
      seen.coverage = Coverage::cut;
    } else if (is_feed(job)) {
      for (const std::string& id : interests.companies) seen.follow_ups.push_back(again("register", id, 1));
      seen.caveat = "the change feed is not available, so every register is read instead";
    }
    return seen;
  }

  [[nodiscard]] Observation read_subject(const Job& job, Field answer) const {
    Observation seen;
    const std::optional<ares::Company> company = ares::read_company(answer, seen.graph, ares::Homes::kept);
    const std::string& id = job.question.subject;
    if (!company || company->node.key != id) throw model::Malformed{"the response does not name that company"};
    seen.summary = model::serialize_json(company->summary());
    const auto note = [&](const char* what, const std::string& value) {
      if (!value.empty()) seen.facts.push_back({.about = id, .what = what, .value = value});
    };
    note("name", company->name);
    note("status", company->status);
    if (!company->seat.empty()) seen.facts.push_back({id, "seat", "", company->seat, seen.graph.edges.back()});
    if (company->insolvency_record) note("insolvency record", *company->insolvency_record ? "yes" : "no");
    if (company->in_public_register)
      seen.follow_ups.push_back(again("register", id, uses_feed() ? polls_per_register : 0));
    return seen;
  }

  static Observation read_matches(const Job& job, Field answer) {
    const std::optional<std::uint64_t> total = answer["pocetCelkem"].number();
    require(total.has_value(), "pocetCelkem");
    // The body has sole traders' homes.
    Observation seen{.keep_body = false};
    const std::vector<Field> items = answer["ekonomickeSubjekty"].items();
    OrderedJson companies = OrderedJson::array();
    for (const Field item : items) {
      const std::optional<ares::Company> company = ares::read_company(item, seen.graph, ares::Homes::left_out);
      if (!company) continue;
      companies.push_back(company->summary());
      seen.facts.push_back({.about = company->node.key,
                            .what = fmt::format("company named like \"{}\"", job.question.subject),
                            .value = company->name});
    }
    const std::uint64_t gathered = start_of(job) + items.size();
    if (gathered < std::min(*total, max_matches)) {
      require(!items.empty(), "companies, though it counts some");
      seen.next = std::to_string(gathered);
    }
    seen.summary = model::serialize_json(
        OrderedJson{{"query", job.question.subject}, {"total", *total}, {"companies", companies}});
    return seen;
  }

  [[nodiscard]] Observation read_batches(Field answer) const {
    require(answer.json().is_object(), "list of batches");
    std::set<std::uint64_t, std::greater<>> numbers;
    for (const Field batch : answer["notifikacniDavky"].items()) {
      if (const auto number = batch["cisloDavky"].number()) numbers.insert(*number);
    }
    Observation seen;
    for (const std::uint64_t number : numbers) {
      if (seen.follow_ups.size() == batches_followed) break;
      seen.follow_ups.push_back(again("batch", std::to_string(number)));
      seen.follow_ups.back().fresh_for = model::forever;
    }
    return seen;
  }

  [[nodiscard]] Observation read_batch(Field answer) const {
    require(static_cast<bool>(answer["cisloDavky"]), "cisloDavky");
    Observation seen;
    for (const Field notice : answer["seznamNotifikaci"].items()) {
      const std::string id = notice["icoId"].text();
      if (!interests.companies.contains(id)) continue;
      for (const char* kind : {"company", "register"}) seen.follow_ups.push_back(again(kind, id));
    }
    return seen;
  }
};

}  // namespace

std::unique_ptr<Service> make_ares() { return std::make_unique<Ares>(); }

}  // namespace weir::sources
