#include "weir/lanes/breaker_keeper.hpp"

#include <utility>

#include <nlohmann/json.hpp>

#include "weir/model/json_text.hpp"
#include "weir/store/heartbeat.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using runtime::Task;

/// How soon an order takes effect.
constexpr auto order_interval = 500ms;
/// A failure is written at once, in case the process is about to die, but a storm of them no more often than this.
constexpr auto write_interval = 50ms;

}  // namespace

BreakerKeeper::BreakerKeeper(const runtime::Context& context, const store::Endpoint& database, std::string installation,
                             std::string host, std::string directory_id, Observer& observer)
    : Actor{context, "breaker keeper"},
      database_{database, 1},
      installation_{std::move(installation)},
      host_{std::move(host)},
      directory_id_{std::move(directory_id)},
      observer_{observer},
      circuits_{[this](const runtime::Circuit& circuit, runtime::BreakerState state) {
        observer_.breaker_changed(circuit, state);
        wake();
      }} {}

void BreakerKeeper::inherit(store::Transaction& transaction) {
  const std::vector<store::StoredBreaker> stored = store::read_own_breakers(transaction, installation_, now());
  store::BreakerOrders orders{transaction};
  const std::scoped_lock lock{mutex_};
  if (orders_) return;
  orders_ = std::move(orders);
  wake();
  for (const store::StoredBreaker& breaker : stored)
    kept_[breaker.source] = {.written = breaker, .last_reset = breaker.last_reset};
}

std::shared_ptr<runtime::Circuit> BreakerKeeper::circuit_for(const std::string& source,
                                                             const runtime::BreakerPolicy& policy) {
  const std::scoped_lock lock{mutex_};
  if (auto circuit = circuits_.find(source)) return circuit;
  auto circuit = circuits_.install(source, policy, now());
  Kept& kept = kept_[source];
  if (kept.written) circuit->restore(kept.written->status, now());
  if (const auto parting = std::exchange(kept.parting, {})) circuit->restore(*parting, now());
  observer_.source_started(*circuit);
  orders_.value().apply(*circuit, kept.last_reset, now());
  wake();
  return circuit;
}

void BreakerKeeper::retire(const std::string& source) {
  const std::scoped_lock lock{mutex_};
  if (const auto circuit = circuits_.find(source)) kept_.at(source).parting = circuit->status();
  circuits_.remove(source);
}

void BreakerKeeper::retire_all() {
  for (const auto& circuit : circuits_.all()) retire(circuit->name());
  const std::scoped_lock lock{mutex_};
  lanes_.clear();
}

Task<> BreakerKeeper::run() {
  while (!stopping()) {
    const runtime::TimePoint began = now();
    co_await synchronise(false);
    co_await sleep_until(began + write_interval);
    if (!stopping() && (failing_ || changes().empty())) co_await wait_until(now() + order_interval);
  }
  if (!failing_) co_await synchronise(true);
}

std::vector<store::StoredBreaker> BreakerKeeper::changes() {
  const std::scoped_lock lock{mutex_};
  std::vector<store::StoredBreaker> changed;
  for (const auto& [source, kept] : kept_) {
    const auto circuit = circuits_.find(source);
    const std::optional<runtime::CircuitStatus> status = circuit ? circuit->status() : kept.parting;
    if (!status) continue;
    store::StoredBreaker current{.source = source, .status = *status, .last_reset = kept.last_reset};
    if (current != kept.written) changed.push_back(std::move(current));
  }
  return changed;
}

Task<> BreakerKeeper::synchronise(bool last) {
  if (const std::scoped_lock lock{mutex_}; !orders_) co_return;
  std::vector<store::StoredBreaker> written;
  try {
    co_await database_.transact([&](store::Transaction& transaction) {
      const store::BreakerOrders orders{transaction};
      obey(orders, store::take_offered_breakers(transaction, installation_, now()));
      written = changes();
      store::write_breakers(transaction, installation_, host_, written, now());
      if (last) return store::erase_heartbeat(transaction, installation_, directory_id_);
      store::write_heartbeat(transaction, {.installation = installation_,
                                           .host = host_,
                                           .directory_id = directory_id_,
                                           .obeyed = orders.newest(),
                                           .lanes = lane_reports()});
    });
  } catch (const std::runtime_error& error) {
    failing_ = true;
    observer_.warn("breakers", std::string{"working without the database: "} + error.what());
    co_return;
  }
  failing_ = false;
  const std::scoped_lock lock{mutex_};
  for (const store::StoredBreaker& breaker : written) kept_.at(breaker.source).written = breaker;
}

void BreakerKeeper::report_lane(const std::string& lane, const store::Report& state) {
  const std::scoped_lock lock{mutex_};
  lanes_[lane] = model::serialize_json(state);
}

std::string BreakerKeeper::lane_reports() {
  const std::scoped_lock lock{mutex_};
  store::Report reports = store::Report::object();
  for (const auto& [lane, state] : lanes_) reports[lane] = model::deserialize_ordered_json(state);
  return model::serialize_json(reports);
}

void BreakerKeeper::obey(const store::BreakerOrders& orders, const std::vector<store::StoredBreaker>& offered) {
  const std::scoped_lock lock{mutex_};
  for (const store::StoredBreaker& breaker : offered) {
    kept_[breaker.source] = {.written = breaker, .last_reset = breaker.last_reset};
    if (const auto circuit = circuits_.find(breaker.source)) circuit->restore(breaker.status, now());
  }
  orders_ = orders;
  for (const auto& circuit : circuits_.all()) orders.apply(*circuit, kept_.at(circuit->name()).last_reset, now());
}

}  // namespace weir::lanes
