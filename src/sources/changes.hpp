#pragma once

#include <functional>
#include <string>
#include <vector>

#include "weir/model/finding.hpp"
#include "weir/model/job.hpp"

namespace weir::sources {

/// Zero for a change that is not worth a finding.
using ChangeScore = std::function<int(const model::Change&)>;

/// One finding for each entity that changed, scored by its gravest change. Past twenty entities there is one finding
/// for them all, about the question.
[[nodiscard]] std::vector<model::Finding> report_changes(const std::string& kind, const model::Question& question,
                                                         const std::vector<model::Change>& changes,
                                                         const ChangeScore& score_of);

}  // namespace weir::sources
