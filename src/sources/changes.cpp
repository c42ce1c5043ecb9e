#include "changes.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

namespace weir::sources {
namespace {

using model::Change;
using model::Finding;

constexpr std::size_t max_findings = 20;
constexpr std::size_t max_reasons = 10;

std::string describe(const Change& change) {
  if (!change.before && change.severity)
    return fmt::format("new {}: {} (CVSS {:.1f})", change.what, change.after.value_or(""), *change.severity);
  if (!change.before) return fmt::format("new {}: {}", change.what, change.after.value_or(""));
  if (!change.after) return fmt::format("{} gone: {}", change.what, *change.before);
  return fmt::format("{} changed from {} to {}", change.what, *change.before, *change.after);
}

Finding report(const std::string& kind, const std::string& subject, std::vector<Change> changes,
               const ChangeScore& score_of) {
  std::ranges::sort(changes, {}, [&](const Change& one) {
    return std::tuple_cat(std::tuple{-score_of(one), -one.severity.value_or(0)},
                          std::tie(one.about, one.what, one.after, one.before));
  });
  Finding finding{.kind = kind, .subject = subject, .score = score_of(changes.front())};
  for (std::size_t i = 0; i < std::min(changes.size(), max_reasons); ++i) {
    finding.reasons.push_back((changes[i].about == subject ? "" : changes[i].about + ": ") + describe(changes[i]));
  }
  if (changes.size() > max_reasons) finding.reasons.push_back(fmt::format("and {} more", changes.size() - max_reasons));
  finding.changes = std::move(changes);
  return finding;
}

}  // namespace

std::vector<Finding> report_changes(const std::string& kind, const model::Question& question,
                                    const std::vector<Change>& changes, const ChangeScore& score_of) {
  std::vector<Change> notable;
  std::ranges::copy_if(changes, std::back_inserter(notable), [&](const Change& one) { return score_of(one) > 0; });
  std::map<std::string, std::vector<Change>> by_entity;
  for (const Change& change : notable) by_entity[change.about].push_back(change);
  if (by_entity.size() > max_findings) return {report(kind, question.subject, std::move(notable), score_of)};
  std::vector<Finding> findings;
  findings.reserve(by_entity.size());
  for (auto& [about, own] : by_entity) findings.push_back(report(kind, about, std::move(own), score_of));
  return findings;
}

}  // namespace weir::sources
