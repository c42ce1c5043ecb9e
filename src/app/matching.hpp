#pragma once

#include <span>
#include <string>
#include <vector>

#include "weir/app/config.hpp"
#include "weir/store/reports.hpp"

/// What `match` and `backtest` share.
namespace weir::app {

/// Throws `UsageError` if they can match nothing.
[[nodiscard]] const watch::RuleSettings& rules_of(const Config& config);

/// Our own names too.
[[nodiscard]] std::vector<model::Suspect> hits_of(const watch::Rules& rules, std::span<const std::string> readings,
                                                  std::vector<std::string>* notes = nullptr);

[[nodiscard]] store::Report describe_hit(const model::Suspect& hit);

}  // namespace weir::app
