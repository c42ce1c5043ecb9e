#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/operations.hpp"

namespace weir::operations {
namespace {

using model::Node;

/// The key as it is written comes first, then as each type would spell it, and then as the start of a longer one.
Node find_start(Transaction& transaction, const GraphQuery& query) {
  const std::string key = model::printable(model::trim(query.key));
  std::vector<std::string> spellings{model::to_lower_ascii(key)};
  for (const auto& spelling : {model::to_domain(key), model::to_address(key), model::to_company_id(key)}) {
    if (spelling) spellings.push_back(*spelling);
  }
  // A whole name or address that is not known must not stand for a longer one.
  const bool may_be_cut = !model::to_domain(key) && !model::to_address(key) && !model::to_company_id(key);
  const std::string type = model::to_lower_ascii(query.type);
  std::vector<Node> found = store::find_entities(transaction, {key}, type);
  if (found.empty()) found = store::find_entities(transaction, spellings, type);
  for (const std::string& start : {key, model::fold(key)}) {
    if (found.empty() && may_be_cut && !start.empty()) found = store::complete_entities(transaction, start, type);
  }
  if (found.empty() && may_be_cut && !key.empty()) found = store::find_entities_by_name(transaction, key, type);
  if (found.empty()) throw NotFound{fmt::format("no {} has the key {}", type.empty() ? "entity" : type, key)};
  if (found.size() == 1) return found.front();
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(),
                         [](const Node& node) { return fmt::format("{} \"{}\"", node.type, node.key); });
  throw UsageError{fmt::format("{} could be any of these, or more: {}; give its whole key, and its type", key,
                               fmt::join(names, ", "))};
}

}  // namespace

Report show_neighbourhood(Transaction& transaction, const GraphQuery& query) {
  return store::read_neighbourhood(transaction, find_start(transaction, query), query.reach);
}

}  // namespace weir::operations
