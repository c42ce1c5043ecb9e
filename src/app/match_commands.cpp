#include <algorithm>
#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "matching.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/name_input.hpp"
#include "weir/app/table.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/output.hpp"

namespace weir::app {
namespace {

using model::Suspect;
using store::Report;
using Names = std::span<const std::string>;

void explain(const watch::Rules& rules, Names readings, bool json) {
  std::vector<std::string> notes;
  const std::vector<Suspect> hits = hits_of(rules, readings, &notes);
  const auto lacks = [&](const char* kind) { return !std::ranges::contains(hits, kind, &Suspect::kind); };
  const watch::RuleSettings& settings = rules.settings();
  if (!lacks("lookalike")) notes.clear();
  if (settings.brands.empty()) notes.emplace_back("no brand is watched, so no lookalike is sought");
  if (lacks("pattern") && !settings.patterns.empty()) notes.emplace_back("no pattern matches it");
  if (lacks("certificate") && !settings.domains.empty()) notes.emplace_back("no watched domain covers it");
  notes.erase(std::ranges::unique(notes).begin(), notes.end());
  const std::string& name = readings.front();
  Report report{{"name", name}, {"displayed_as", model::to_unicode_name(name)}, {"domain", model::owner_domain(name)}};
  if (!json) print_fields(std::cout, report);
  for (const Suspect& hit : hits) {
    report["hits"].push_back(describe_hit(hit));
    if (!json) std::cout << fmt::format("\n{}, score {}\n  {}\n", hit.kind, hit.score, fmt::join(hit.reasons, "\n  "));
  }
  if (hits.empty()) report["hits"] = Report::array();
  report["notes"] = notes;
  if (json) {
    print_json(report);
  } else if (!notes.empty()) {
    std::cout << fmt::format("\n{}\n  {}\n", hits.empty() ? "no match" : "otherwise", fmt::join(notes, "\n  "));
  }
}

}  // namespace

int match_names(const Config& config, const MatchOptions& options) {
  const watch::Rules rules{rules_of(config)};
  std::cin.tie(nullptr);
  for (const std::string& name : options.explained)
    read_name(name, [&](Names readings) { explain(rules, readings, options.json); });
  if (!options.explained.empty()) return EXIT_SUCCESS;
  read_names(std::cin, [&](Names readings) {
    for (const Suspect& hit : hits_of(rules, readings)) {
      std::cout << (options.json
                        ? model::to_json_line(describe_hit(hit))
                        : fmt::format("{}\t{}\t{}\t{}", hit.name, hit.kind, hit.score, fmt::join(hit.reasons, "; ")))
                << '\n';
    }
  });
  return EXIT_SUCCESS;
}

}  // namespace weir::app
