#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/operations/operations.hpp"

namespace weir::operations {
namespace {

NotFound no_letter(std::int64_t id) { return NotFound{fmt::format("there is no dead letter {}", id)}; }

}  // namespace

store::LetterFilter check_filter(Transaction& transaction, const Scope& scope, store::LetterFilter filter) {
  if (filter.source) filter.source = resolve_source(transaction, scope, *filter.source);
  if (filter.ids.empty()) return filter;
  const std::vector<std::int64_t> found = store::select_dead_letters(transaction, {.ids = filter.ids});
  for (const std::int64_t id : filter.ids) {
    // An earlier page of a replay has removed those before it.
    const bool is_passed = filter.above_id > 0 && id <= filter.above_id;
    if (!is_passed && !std::ranges::binary_search(found, id)) throw no_letter(id);
  }
  return filter;
}

Report show_dead_letter(Transaction& transaction, std::int64_t id) {
  Report found = store::list_dead_letters(transaction, {.ids = {id}}, 1, true);
  if (found.empty()) throw no_letter(id);
  return std::move(found.front());
}

Report replay_dead_letters(store::Connection& connection, const Scope& scope, const store::LetterFilter& filter,
                           std::optional<std::size_t> limit) {
  using runtime::Outcome;
  std::vector<std::int64_t> ids;
  connection.transact([&](Transaction& transaction) {
    ids = store::select_dead_letters(transaction, check_filter(transaction, scope, filter), limit);
  });
  const runtime::Tally tally = lanes::replay_dead_letters(connection, ids, scope);
  Report counts{{"replayed", tally.total()},
                {"stored", tally[Outcome::stored]},
                {"duplicate", tally[Outcome::duplicate]},
                {"filtered", tally[Outcome::filtered]},
                {"queued", tally[Outcome::handed_back]},
                {"dead", tally[Outcome::dead]}};
  if (limit) counts["next"] = ids.size() == limit ? Report(std::to_string(ids.back())) : Report{};
  return counts;
}

}  // namespace weir::operations
