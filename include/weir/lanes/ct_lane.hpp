#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/lanes/archive_guard.hpp"
#include "weir/lanes/ct_pipeline.hpp"
#include "weir/lanes/lane.hpp"
#include "weir/lanes/log_list_reader.hpp"
#include "weir/lanes/log_roster.hpp"
#include "weir/lanes/pace_watch.hpp"
#include "weir/store/ct_shares.hpp"

namespace weir::lanes {

/// Everything CT. It holds the leases, runs a reader for each, and commits their cursors together.
class CtLane final : public Lane {
 public:
  /// The rules must outlive its run.
  CtLane(LaneEnvironment environment, CtSettings settings, const watch::Rules& rules);

  void abandon() override;
  /// It has a log list and a place among the daemons, and the database answers.
  [[nodiscard]] bool ready() const override { return ready_; }
  [[nodiscard]] std::vector<runtime::Topology> topologies() const override { return {pipeline_.topology()}; }
  [[nodiscard]] const std::vector<std::string>& failures() const override { return failures_; }

 private:
  runtime::Task<> run() override;
  void cancel_children() override;
  runtime::Task<> keep_time();
  void enforce_patience(runtime::TimePoint started, runtime::TimePoint since);
  void stop_parts();
  runtime::Task<> drain();

  runtime::Task<> try_round();
  runtime::Task<> join();
  struct Commit;
  runtime::Task<> commit_round(store::Membership member);
  /// Runs on a database thread, while `commit_round` waits.
  void write_commit(store::Transaction& transaction, Commit& commit) const;
  void check_free_space();
  [[nodiscard]] PaceWatch::Wait producer_wait();
  [[nodiscard]] runtime::Duration round_interval() const;
  /// A function that brings the next round forward, from any thread.
  [[nodiscard]] std::function<void()> hurrier() const;

  std::shared_ptr<std::atomic<bool>> hurry_ = std::make_shared<std::atomic<bool>>(false);
  LaneEnvironment environment_;
  CtSettings settings_;
  Observer& observer_;
  store::Applicant applicant_;
  store::Database ledger_;
  CtIntake intake_;
  CtPipeline pipeline_;
  std::shared_ptr<LogListReader> list_reader_;
  LogRoster roster_;
  PaceWatch pace_;
  ArchiveGuard archive_guard_{settings_.archive_reserve};

  bool started_ = false;
  /// False again after the leases have run out, since the daemon may have been absent for long.
  bool is_prepared_ = false;
  bool running_ = false;
  runtime::Signal timekeeper_{strand(), *context().clock};
  std::shared_ptr<const sources::ct::LogList> list_;
  bool list_registered_ = false;
  std::optional<store::Membership> member_;
  /// The logs that the database has this daemon down for.
  store::LogOffer offered_;
  bool has_draining_logs_ = false;
  /// The last run may have left some.
  bool has_open_archive_gaps_ = true;
  /// Why there is no membership, or why the last round failed.
  std::string obstacle_ = "the database has not answered";
  std::vector<std::string> failures_;
  std::atomic<bool> ready_ = false;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace weir::lanes
