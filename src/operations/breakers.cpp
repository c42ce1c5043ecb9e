#include <algorithm>
#include <array>
#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/text.hpp"
#include "weir/operations/operations.hpp"
#include "weir/sources/services.hpp"
#include "weir/store/meters.hpp"

namespace weir::operations {
namespace {

using namespace std::chrono_literals;
using store::BreakerCommand;

/// Returns the hosts of the daemons that have not obeyed in time.
std::vector<std::string> await_obedience(store::Connection& connection, std::int64_t order) {
  std::vector<std::string> hosts;
  for (const auto deadline = std::chrono::steady_clock::now() + 5s;; std::this_thread::sleep_for(50ms)) {
    connection.transact([&](store::Transaction& transaction) { hosts = store::yet_to_obey(transaction, order); });
    if (hosts.empty() || std::chrono::steady_clock::now() > deadline) return hosts;
  }
}

}  // namespace

std::string resolve_source(Transaction& transaction, const Scope& scope, const std::string& written) {
  const std::vector<std::string> known = store::known_sources(transaction);
  if (std::ranges::contains(known, written)) return written;
  const std::string part = model::to_lower_ascii(written);
  if (const auto* service = sources::find_service(scope.services, part)) return service->name();
  std::vector<std::string> candidates;
  std::ranges::copy_if(known, std::back_inserter(candidates), [&](const std::string& name) {
    return !part.empty() && model::to_lower_ascii(name).contains(part);
  });
  if (candidates.size() == 1) return candidates.front();
  if (candidates.empty()) {
    throw UsageError{
        fmt::format("no source is named {}; weir breaker list shows them, and ct means every log", written)};
  }
  throw UsageError{fmt::format("{} could be any of: {}", written, fmt::join(candidates, ", "))};
}

Report command_breaker(store::Connection& connection, const Scope& scope, BreakerCommand command,
                       const std::string& written) {
  std::string source;
  std::int64_t order = 0;
  bool was_disabled = false;
  std::optional<std::string> disabled_by;
  connection.transact([&](Transaction& transaction) {
    source = resolve_source(transaction, scope, written);
    was_disabled = store::BreakerOrders{transaction}.disabled_by(source).has_value();
    order = store::give_order(transaction, source, command);
    if (command == BreakerCommand::reset) store::lift_holds(transaction, source);
    disabled_by = store::BreakerOrders{transaction}.disabled_by(source);
  });
  if (command != BreakerCommand::disable && disabled_by) {
    throw Refused{fmt::format("{} stays open until: weir breaker enable {}", source, *disabled_by)};
  }
  return {{"source", source},
          {"result", std::array{"reset", "disabled", "enabled"}.at(static_cast<std::size_t>(command))},
          {"was_disabled", was_disabled},
          {"unconfirmed_hosts", await_obedience(connection, order)}};
}

}  // namespace weir::operations
