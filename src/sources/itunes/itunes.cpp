#include <algorithm>

#include <fmt/format.h>

#include "../adapters.hpp"
#include "../reading.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/model/words.hpp"

namespace weir::sources {
namespace {

using namespace std::chrono_literals;

constexpr int most_results = 200;

/// A short name must be whole words, so "Air" is not in "Repair" or "Airport". `name` is its letters.
bool bears_name(Field field, const std::string& name) {
  constexpr std::size_t distinctive = 6;
  // Uncut and unescaped, so that invisible characters cannot break the name up.
  const std::string text = field.json().is_string() ? field.json().get<std::string>() : "";
  if (name.size() >= distinctive) return model::letters_of(text).contains(name);
  const std::string folded = model::fold(text);
  for (std::string_view start = folded; !start.empty(); model::take_until(start, ' ')) {
    if (model::begins_with_words(start, name)) return true;
  }
  return false;
}

/// The subject of a search for apps is the country, a space, and the name.
std::pair<std::string, std::string> country_and_name(std::string_view subject) {
  std::string country{model::take_until(subject, ' ')};
  return {std::move(country), std::string{subject}};
}

Observation read_albums(Field results) {
  std::vector<std::string> names;
  for (const Field result : results.items()) {
    const std::string name = result["collectionName"].text();
    if (result["wrapperType"].text() != "track" && !name.empty()) names.push_back(name);
  }
  return {.summary = model::serialize_json(OrderedJson{{"albums", names}})};
}

class Itunes final : public Service {
 public:
  Itunes()
      : Service{{.name = "itunes",
                 .base_url = "https://itunes.apple.com",
                 .allowance = {.rate = {20, 1min}},
                 .breaker = runtime::BreakerPolicy::fixed(2, 10s, 60s),
                 .poll_interval = 6h,
                 .serves = {"apps", "app_developers"},
                 .discloses = "the watched app names",
                 .kinds = {"albums", "apps"}}} {}

  void configure(Options& options) override {
    std::vector<std::string> countries;
    options.texts("countries", [&](const std::string& text) {
      const std::string code = model::to_lower_ascii(model::trim(text));
      if (code.size() != 2 || code.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos) {
        throw std::invalid_argument{R"(write a country as two letters, such as "cz")"};
      }
      countries.push_back(code);
    });
    if (!countries.empty()) countries_ = countries;
    options.file("fallback_file", [&](const std::string& content) {
      std::string lines{model::without_bom(content)};
      std::ranges::replace(lines, '\r', '\n');
      for (std::string_view rest = lines; !rest.empty();) {
        const std::string_view album = model::trim(model::take_until(rest, '\n'));
        if (!album.empty()) albums_.push_back(model::printable(album));
      }
    });
  }

  [[nodiscard]] std::vector<Job> polls() const override {
    std::vector<Job> jobs;
    for (const std::string& name : interests.apps) {
      for (const std::string& country : countries_)
        jobs.push_back(poll(ask("apps", fmt::format("{} {}", country, name))));
    }
    return jobs;
  }

  [[nodiscard]] Job interpret(const std::string& query, const std::string& kind) const override {
    return kind == "apps" ? ask(kind, countries_.front() + ' ' + query) : ask("albums", query);
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    const auto search = [&](const std::string& term, const std::string& filter) {
      return fmt::format("{}/search?term={}&{}", profile.base_url, net::escape_query_value(term), filter);
    };
    if (job.question.kind == "albums") return {.url = search(job.question.subject, "media=music&entity=album")};
    const auto [country, name] = country_and_name(job.question.subject);
    return {
        .url = search(name, fmt::format("country={}&media=software&entity=software&limit={}", country, most_results)),
        .timeout = search_timeout};
  }

  [[nodiscard]] Verdict classify(const Job& /*job*/, const net::Response& response) const override {
    if (response.status == 403) return make_failure(FailureKind::throttled, response);
    const std::string error = Field{error_body(response)}["errorMessage"].text();
    return error.empty() || response.status >= 500 ? usual_verdict(response)
                                                   : make_failure(FailureKind::bad_input, response, error);
  }

  [[nodiscard]] Observation read(const Job& job, const net::Response& response) const override {
    const Json body = model::parse_json(response.body);
    const Field results = Field{body}["results"];
    require(results.json().is_array(), "list of results");
    return job.question.kind == "albums" ? read_albums(results) : read_apps(job, results);
  }

  /// An impostor that was there first is no news, but silence would hide it for good. So it goes to the digest.
  [[nodiscard]] std::vector<model::Finding> assess(const model::Question& question,
                                                   const std::vector<model::Change>& changes,
                                                   bool baseline) const override {
    const auto [country, name] = country_and_name(question.subject);
    std::vector<model::Finding> findings;
    for (const model::Change& change : changes) {
      if (!change.after) continue;
      const int later_score = change.before ? 30 : 75;
      findings.push_back({.kind = "app",
                          .key = change.about,
                          .subject = change.about,
                          .score = baseline ? 45 : later_score,
                          .reasons = {fmt::format("{} bears the name \"{}\" in the {} store{}", *change.after, name,
                                                  country, baseline ? ", and did at the first poll" : ""),
                                      "its developer is not in app_developers"},
                          .changes = {change}});
    }
    return findings;
  }

  [[nodiscard]] std::optional<std::string> answer_locally(const model::Question& question,
                                                          const Summaries& earlier) const override {
    if (question.kind != "albums") return std::nullopt;
    std::vector<std::string> known = albums_;
    for (const std::string& summary : earlier()) {
      std::ranges::move(Field{model::deserialize_json(summary)}["albums"].texts(), std::back_inserter(known));
    }
    if (known.empty()) return std::nullopt;
    const std::string folded = model::fold(question.subject);
    std::set<std::string> listed;
    std::erase_if(known, [&](const std::string& album) {
      const bool matches = folded.empty() ? album.contains(question.subject) : model::fold(album).contains(folded);
      return !matches || !listed.insert(album).second;
    });
    return model::serialize_json(OrderedJson{{"albums", known}});
  }

 private:
  /// The search is loose, so most of what it finds is passed over.
  [[nodiscard]] Observation read_apps(const Job& job, Field results) const {
    const auto [country, written] = country_and_name(job.question.subject);
    const std::string name = model::letters_of(written);
    Observation seen;
    OrderedJson apps = OrderedJson::array();
    for (const Field result : results.items()) {
      const std::string id = result["trackId"].text();
      const std::string title = result["trackName"].text();
      const std::string developer = result["artistName"].text();
      const std::string developer_id = result["artistId"].text();
      if (!result["trackId"].number() ||
          !(bears_name(result["trackName"], name) || bears_name(result["artistName"], name)))
        continue;
      OrderedJson attributes =
          result.pick({"bundleId", "sellerName", "sellerUrl", "version", "releaseDate", "trackViewUrl"});
      attributes["name"] = title;
      const Node app = seen.graph.add({"app", id}, model::serialize_json(attributes));
      if (!developer_id.empty()) {
        seen.graph.link(
            app, "published_by",
            seen.graph.add({"developer", developer_id}, model::serialize_json(OrderedJson{{"name", developer}})));
      }
      const bool ours = interests.app_developers.contains(result["artistId"].number().value_or(0));
      apps.push_back(
          {{"id", id}, {"name", title}, {"developer", developer}, {"developer_id", developer_id}, {"ours", ours}});
      if (!ours) {
        seen.facts.push_back(
            {.about = id, .what = "app", .value = fmt::format("\"{}\" by {} ({})", title, developer, developer_id)});
      }
    }
    seen.summary = model::serialize_json(OrderedJson{{"query", written}, {"country", country}, {"apps", apps}});
    return seen;
  }

  std::vector<std::string> countries_{"cz", "sk", "us"};
  std::vector<std::string> albums_;
};

}  // namespace

std::unique_ptr<Service> make_itunes() { return std::make_unique<Itunes>(); }

}  // namespace weir::sources
