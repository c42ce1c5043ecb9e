#include "matching.hpp"

#include <nlohmann/json.hpp>

#include "weir/model/identifiers.hpp"

namespace weir::app {

using model::Suspect;

const watch::RuleSettings& rules_of(const Config& config) {
  if (!config.rules.matches_nothing()) return config.rules;
  throw UsageError{
      config.file.empty()
          ? "there is nothing to match against; give --watch example.com, --brand example, or --config FILE"
          : config.file.string() +
                ": there is nothing to match against; add domains, brands or patterns under [watch]"};
}

std::vector<Suspect> hits_of(const watch::Rules& rules, std::span<const std::string> readings,
                             std::vector<std::string>* notes) {
  std::vector<Suspect> hits = rules.find_suspects(readings, notes);
  if (const auto own = rules.watchlist().match(readings)) {
    hits.insert(hits.begin(), {.kind = "certificate",
                               .name = own->name,
                               .subject = own->name,
                               .score = own->score,
                               .reasons = {own->reason}});
  }
  return hits;
}

store::Report describe_hit(const Suspect& hit) {
  return {{"name", hit.name},
          {"kind", hit.kind},
          {"score", hit.score},
          {"reasons", hit.reasons},
          {"domain", model::owner_domain(hit.subject)},
          {"subject", hit.subject}};
}

}  // namespace weir::app
