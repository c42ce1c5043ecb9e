#include "weir/lanes/janitor.hpp"

#include <fmt/format.h>

#include "weir/store/migrations.hpp"

namespace weir::lanes {

using namespace std::chrono_literals;
using runtime::Task;

Janitor::Janitor(const LaneEnvironment& environment, const model::Retention& retention)
    : Actor{environment.context, "janitor"},
      retention_{retention},
      installation_{environment.installation},
      once_{environment.patience.has_value()},
      observer_{*environment.observer},
      database_{environment.database, 1} {}

void Janitor::dismiss() {
  request_stop();
  database_.shut_down();
}

Task<> Janitor::run() {
  for (unsigned failures = 0; !stopping();) {
    try {
      co_await sweep();
      failures = 0;
    } catch (const std::runtime_error& error) {
      // The lanes report a database that is down, so one failure is no news.
      if (++failures > 1 && !stopping()) observer_.warn("retention", error.what());
    }
    if (once_) co_return;
    co_await sleep_until(now() + (failures == 0 ? 60min : 5min));
  }
}

Task<> Janitor::sweep() {
  co_await database_.transact(store::migrate, migration_deadline);
  co_await database_.transact(
      [this](store::Transaction& transaction) { store::note_presence(transaction, installation_); });
  co_await prune("installations that are gone", std::chrono::weeks{1}, store::prune_installations);
  co_await prune("findings", retention_.findings, store::prune_findings);
  co_await prune("dead letters", retention_.dead_letters, store::prune_dead_letters);
  co_await prune("delivered alerts", retention_.alerts, store::prune_alerts);
  co_await prune("people", retention_.personal_data, store::prune_personal_data);
  co_await prune("answers to look-ups", retention_.jobs, store::prune_answers);
  co_await prune("archived certificates", retention_.archive, store::prune_archive);
}

Task<> Janitor::prune(const char* what, model::Retention::Age age, Prune batch) {
  if (!age) co_return;
  store::Pruning pruning{.age = *age};
  while (!pruning.finished && !stopping()) {
    const runtime::TimePoint began = now();
    co_await database_.transact([&](store::Transaction& transaction) { batch(transaction, pruning); });
    // A batch may hold the lanes' writers up, so they get as long as it took.
    if (!pruning.finished) co_await sleep_until(now() + (now() - began));
  }
  if (pruning.deleted > 0) observer_.note(fmt::format("retention: {} deleted: {}", what, pruning.deleted));
}

}  // namespace weir::lanes
