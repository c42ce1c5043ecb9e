#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/store/erasure.hpp"

namespace weir::app {
namespace {

model::Node choose(store::Transaction& transaction, const std::string& written) {
  const std::vector<model::Node> found =
      store::find_people(transaction, model::to_company_id(written).value_or(written));
  if (found.empty())
    throw std::runtime_error{
        fmt::format("no person or sole trader has the key or the name {}; try weir search", written)};
  if (found.size() > 1) {
    std::vector<std::string> keys(found.size());
    std::ranges::transform(found, keys.begin(), [](const model::Node& node) { return '"' + node.key + '"'; });
    throw UsageError{fmt::format("several have that name; give one of the keys {}", fmt::join(keys, ", "))};
  }
  if (store::is_polled(transaction, found.front())) {
    throw UsageError{fmt::format("{} is watched; take it out of [watch] and reload first", found.front().key)};
  }
  return found.front();
}

}  // namespace

int erase_person(const Config& config, const std::string& written, bool json) {
  const store::Report erased = Storage{config}.report([&](store::Transaction& transaction) {
    const model::Node person = choose(transaction, written);
    store::Report result{{"type", person.type}, {"key", person.key}};
    result.update(store::erase(transaction, person));
    return result;
  });
  if (json) return print_json(erased);
  std::cout << fmt::format("Erased {}, with {} and {}, and blanked the name out of {}. It will not be stored again.\n",
                           model::printable(erased.at("key").get<std::string>()),
                           count_of(erased.at("edges"), "edge", "edges"),
                           count_of(erased.at("dead_letters"), "dead letter", "dead letters"),
                           count_of(erased.at("findings"), "finding", "findings"));
  return EXIT_SUCCESS;
}

}  // namespace weir::app
