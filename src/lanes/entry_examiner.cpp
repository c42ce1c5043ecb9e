#include "weir/lanes/entry_examiner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/sources/ct/leaf.hpp"
#include "weir/sources/services.hpp"

namespace weir::lanes {
namespace {

/// Bounds the time that one certificate's transaction takes. Every name is matched regardless.
constexpr std::size_t max_stored_names = 10'000;

void truncate_to_name_limit(auto& elements) { elements.resize(std::min(elements.size(), max_stored_names)); }

/// Keeps the watched names and the highest-scoring matches.
void limit_names(const watch::Watchlist& watchlist, std::vector<std::string>& names, model::LogEntry& entry) {
  if (names.size() <= max_stored_names) return;
  entry.name_error =
      fmt::format("the certificate has {} names, of which only {} are stored", names.size(), max_stored_names);
  std::ranges::stable_partition(names, [&](const std::string& name) { return watchlist.find(name) != nullptr; });
  std::ranges::stable_sort(entry.suspects, std::greater{}, &model::Suspect::score);
  truncate_to_name_limit(names);
  truncate_to_name_limit(entry.suspects);
  if (entry.match) truncate_to_name_limit(entry.match->own_names);
}

}  // namespace

std::optional<model::LogEntry> EntryExaminer::examine(std::string_view leaf) {
  const sources::ct::TimestampedEntry logged = sources::ct::parse_leaf(leaf);
  const model::TbsCertificate tbs =
      logged.precertificate ? model::TbsCertificate{logged.der} : model::TbsCertificate::of_certificate(logged.der);
  tbs.read_names(found_);
  std::optional<model::Match> match = rules_.watchlist().match(found_.names);
  std::vector<model::Suspect> suspects = rules_.find_suspects(found_.names);
  if (!match && suspects.empty()) {
    // A name that could not be read may be ours, so this entry cannot be passed over.
    if (!found_.damage.empty()) throw model::Malformed{found_.damage};
    if (!archive_) return std::nullopt;
  }
  for (model::Suspect& suspect : suspects) {
    if (!found_.damage.empty()) suspect.reasons.push_back("its certificate may hold more names: " + found_.damage);
  }
  model::LogEntry entry{.precertificate = logged.precertificate,
                        .logged_at = static_cast<std::int64_t>(logged.timestamp / 1000),
                        .sha256 = logged.precertificate ? std::nullopt : std::optional{model::sha256({logged.der})},
                        .match = std::move(match),
                        .suspects = std::move(suspects),
                        .name_error = found_.damage};
  limit_names(rules_.watchlist(), found_.names, entry);
  entry.certificate = tbs.describe(found_.names);
  return entry;
}

void copy_location(const model::LogEntry& source, model::LogEntry& destination) {
  destination.lease = source.lease;
  destination.log_name = source.log_name;
  destination.index = source.index;
  destination.leaf = source.leaf;
}

store::HitSettings make_hit_settings(const watch::RuleSettings& rules, const sources::Services& services) {
  return {.trust = rules.trust, .enrich = sources::enricher_of(services)};
}

}  // namespace weir::lanes
