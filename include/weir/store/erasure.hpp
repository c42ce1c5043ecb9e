#pragma once

#include <optional>
#include <string>
#include <vector>

#include "weir/model/observation.hpp"
#include "weir/store/reports.hpp"

/// Removing a person, or a sole trader's company, from what is stored.
namespace weir::store {

/// The people and sole traders with this key, or else with this name in any case and with any accents.
[[nodiscard]] std::vector<model::Node> find_people(Transaction& transaction, const std::string& key_or_name);

/// Whether some installation polls this company.
[[nodiscard]] bool is_polled(Transaction& transaction, const model::Node& company);

/// Deletes the entity with its edges, facts and answers, and blanks it out of findings and decisions. Returns how many
/// `edges` and `findings` that concerned.
Report forget(Transaction& transaction, const model::Node& person);

/// As `forget`. It also deletes the dead letters that may name them, and keeps them from being stored again.
Report erase(Transaction& transaction, const model::Node& person);

/// What may be stored of an observation, or nothing if all of it may. Call it before writing anything.
[[nodiscard]] std::optional<model::Observation> without_erased(Transaction& transaction,
                                                               const model::Observation& seen);

}  // namespace weir::store
