#pragma once

#include "weir/lanes/lane.hpp"
#include "weir/model/retention.hpp"
#include "weir/store/retention.hpp"

namespace weir::lanes {

/// Deletes what has outlived its retention: at the start, and unless this is a single pass, every hour.
class Janitor final : public runtime::Actor {
 public:
  Janitor(const LaneEnvironment& environment, const model::Retention& retention);

  /// It has nothing to drain, so this cuts the batch in progress. Callable from any thread.
  void dismiss();

 private:
  using Prune = void (*)(store::Transaction&, store::Pruning&);

  runtime::Task<> run() override;
  runtime::Task<> sweep();
  runtime::Task<> prune(const char* what, model::Retention::Age age, Prune batch);

  model::Retention retention_;
  std::string installation_;
  bool once_;
  Observer& observer_;
  store::Database database_;
};

}  // namespace weir::lanes
