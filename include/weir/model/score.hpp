#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace weir::model {

struct Score {
  /// From 0 to 100.
  int value = 0;
  std::vector<std::string> reasons;
};

/// The kinds of evidence behind a finding. One that is new reopens a dismissed finding, whatever its score.
struct Signals {
  /// The points of the strongest technique of imitation.
  int technique_score = 0;
  /// Phrases, such as "detections". They are stored, so rewording one needs a migration.
  std::set<std::string> kinds;

  void merge(const Signals& other) {
    technique_score = std::max(technique_score, other.technique_score);
    kinds.insert(other.kinds.begin(), other.kinds.end());
  }
};

/// For a certificate of a watched name with nothing new in it.
inline constexpr int routine_certificate_score = 30;
/// For a finding about weir or one of its sources. It alerts by default.
inline constexpr int health_score = 70;

}  // namespace weir::model
