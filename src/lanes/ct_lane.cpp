#include "weir/lanes/ct_lane.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/store/ct_entries.hpp"
#include "weir/store/ct_gaps.hpp"
#include "weir/store/migrations.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using runtime::Task;
using runtime::TimePoint;

/// A round renews the leases and commits every cursor that has moved. A crash costs one interval of re-reading.
constexpr auto busy_round_interval = 250ms;
constexpr auto idle_round_interval = 1s;

/// A single pass ends on a partial batch, which should not wait long for records that will never come.
CtSettings suited_to(const LaneEnvironment& environment, CtSettings settings) {
  for (runtime::BatcherSettings& batcher : settings.pipeline.batchers) {
    if (environment.patience) batcher.batch_timeout = std::min<runtime::Duration>(batcher.batch_timeout, 250ms);
  }
  return settings;
}

store::Applicant applicant_for(const LaneEnvironment& environment, const watch::Rules& rules, bool archive) {
  store::Applicant applicant{.installation = environment.installation,
                             .host = environment.host,
                             .searches = rules.settings().searches(),
                             .archive = archive};
  for (const watch::WatchItem& item : rules.watchlist().items()) applicant.domains.push_back(item.text());
  return applicant;
}

std::vector<std::string> list_ids(const std::vector<model::LogInfo>& logs) {
  return logs | std::views::transform(&model::LogInfo::id) | std::ranges::to<std::vector>();
}

}  // namespace

CtLane::CtLane(LaneEnvironment environment, CtSettings settings, const watch::Rules& rules)
    : Lane{environment.context, "ct lane"},
      environment_{std::move(environment)},
      settings_{suited_to(environment_, std::move(settings))},
      observer_{*environment_.observer},
      applicant_{applicant_for(environment_, rules, settings_.archive)},
      ledger_{environment_.database, 1},
      intake_{settings_},
      pipeline_{environment_, settings_, rules, intake_},
      list_reader_{std::make_shared<LogListReader>(context(), settings_, environment_.state_dir, *environment_.network,
                                                   observer_, hurrier())},
      roster_{context(),
              {.settings = &settings_,
               .network = environment_.network,
               .breakers = environment_.breakers,
               .intake = &intake_,
               .observer = &observer_,
               .tap = environment_.tap,
               .once = environment_.patience.has_value(),
               .hurry = hurrier()}} {}

std::function<void()> CtLane::hurrier() const {
  // It holds no reference to the lane, which may be gone by the time a part reports that it has finished.
  return [hurry = hurry_, signal = signal()] {
    *hurry = true;
    signal.notify();
  };
}

void CtLane::abandon() {
  abandoned_ = true;
  ledger_.shut_down();
  pipeline_.abandon();
  request_stop();
}

Task<> CtLane::run() {
  if (!std::exchange(started_, true)) {
    pipeline_.actor().start(hurrier());
    list_reader_->start(hurrier());
  }
  running_ = true;
  spawn(keep_time());
  while (!stopping()) {
    const TimePoint began = now();
    co_await try_round();
    if (environment_.patience && list_ && roster_.all_concluded()) request_stop();
    while (!stopping() && !hurry_->exchange(false) && now() < began + round_interval()) {
      co_await wait_until(now() < began + busy_round_interval ? began + busy_round_interval : began + round_interval());
    }
  }
  co_await drain();
}

runtime::Duration CtLane::round_interval() const {
  if (!member_ || !obstacle_.empty() || roster_.all_committed()) return idle_round_interval;
  // A single pass waits for its last round. Among many logs one has always moved, so a daemon goes by its polls.
  if (environment_.patience) return busy_round_interval;
  return std::clamp<runtime::Duration>(settings_.poll_interval, busy_round_interval, idle_round_interval);
}

PaceWatch::Wait CtLane::producer_wait() {
  const std::vector<LogProgress> logs = roster_.progress();
  if (intake_.bandwidth().is_spent(now())) return {.stage = "rate", .reason = "the bandwidth cap is reached"};
  if (intake_.rate_limited(now())) return {.stage = "rate", .reason = "the rate ceiling is reached"};
  if (std::ranges::any_of(logs, [](const LogProgress& log) { return log.lag > 0 && !log.failing; })) {
    return {.stage = "producer", .reason = "the logs' replies take this long"};
  }
  const bool failing = std::ranges::any_of(logs, &LogProgress::failing);
  return {.stage = "producer", .reason = failing ? "some logs are failing" : "caught up, and waiting for new entries"};
}

void CtLane::cancel_children() {
  running_ = false;
  timekeeper_.notify();
}

/// Runs beside the rounds, since a stalled database can hold one of those for long.
Task<> CtLane::keep_time() {
  const TimePoint started = now();
  while (running_) {
    observer_.ct_progress(roster_.progress(), intake_.bytes_held());
    ready_ = member_ && list_registered_ && intake_.trusts_database(now()) && !stopping();
    check_free_space();
    if (pipeline_.actor().finished()) request_stop();
    if (stopping()) {
      stop_parts();
    } else if (environment_.patience) {
      enforce_patience(started, now() - *environment_.patience);
    }
    co_await timekeeper_.wait_until(now() + 250ms);
  }
}

void CtLane::check_free_space() {
  if (!settings_.archive || !environment_.has_private_server) return;
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(environment_.state_dir / "postgres", error);
  if (error) return;
  archive_guard_.observe(space);
  pipeline_.set_archive_paused(archive_guard_.get_pause_reason().has_value());
  has_open_archive_gaps_ |= archive_guard_.get_pause_reason().has_value();
}

void CtLane::enforce_patience(TimePoint started, TimePoint since) {
  if (list_) {
    const bool stalled = obstacle_.empty() && !intake_.trusts_database(now());
    roster_.give_up_idle(since, stalled ? "the database does not answer" : obstacle_);
    if (roster_.all_concluded()) request_stop();
  } else if (started <= since) {
    const std::string error = list_reader_->state().error;
    failures_.push_back("ct: given up after making no progress: " +
                        (error.empty() && !obstacle_.empty() ? obstacle_ : "no log list: " + error));
    request_stop();
  }
}

void CtLane::stop_parts() {
  list_reader_->request_stop();
  roster_.stop_all();
  pipeline_.actor().request_stop();
}

Task<> CtLane::drain() {
  stop_parts();
  // Rounds go on meanwhile, so that the leases outlast the writes.
  while (!roster_.readers_finished() || !pipeline_.actor().finished() || !list_reader_->finished()) {
    const TimePoint next_round = now() + idle_round_interval;
    co_await wait_until(next_round);
    if (now() >= next_round && member_) co_await try_round();
  }
  if (member_) co_await try_round();
  if (member_ && obstacle_.empty()) {
    try {
      co_await ledger_.transact(
          [member = *member_](store::Transaction& transaction) { store::leave(transaction, member); });
    } catch (const store::Unavailable& error) {
      observer_.warn("database", fmt::format("the leases will run out by themselves: {}", error.what()));
    }
  }
  if (const auto& failure = pipeline_.actor().failure()) failures_.push_back("ct: " + *failure);
  if (abandoned_) failures_.emplace_back("the drain ran out of time; what was not committed will be read again");
  if (!environment_.patience) co_return;
  failures_.append_range(roster_.shortfalls());
  if (!list_ && failures_.empty()) failures_.emplace_back("ct: interrupted");
  if (!list_) co_return;
  for (const std::string& problem : list_->problems) failures_.push_back("ct: cannot follow " + problem);
}

Task<> CtLane::try_round() {
  if (auto list = list_reader_->state().list; list != list_) {
    list_ = std::move(list);
    list_registered_ = false;
    roster_.set_list(*list_, now());
    observer_.note(fmt::format("the log list has {} logs to follow", list_->logs.size()));
  }
  try {
    if (!member_) co_await join();
    if (member_) co_await commit_round(*member_);
    observer_.database_state({});
  } catch (const store::Incompatible& error) {
    failures_.emplace_back(error.what());
    request_stop();
  } catch (const std::runtime_error& error) {
    obstacle_ = fmt::format("the database is not available: {}", error.what());
    if (!abandoned_) observer_.database_state(error.what());
  }
  timekeeper_.notify();
}

Task<> CtLane::join() {
  if (!is_prepared_) co_await environment_.prepare(ledger_);
  is_prepared_ = true;
  store::Admission admission;
  co_await ledger_.transact([&](store::Transaction& transaction) { admission = store::join(transaction, applicant_); });
  member_ = admission.membership;
  if (member_) co_return pipeline_.set_watchlist(member_->watchlist);
  obstacle_ = fmt::format(
      "a daemon on {} is running with another watchlist or archive setting, and cursors are shared; this one takes "
      "no lease until that one stops",
      admission.conflicting_host);
  observer_.warn("ct", obstacle_);
}

/// The inputs of one round's transaction, and then its results.
struct CtLane::Commit {
  store::Membership member;
  LogRoster::Round round;
  /// Null until the list has been read.
  std::shared_ptr<const sources::ct::LogList> list;
  bool registers_list = false;
  /// A single pass takes whatever is free, and the others plan without it.
  bool shares_logs = false;
  store::LogOffer offer;
  std::optional<std::string> archive_pause_reason;
  bool closes_archive_gaps = false;

  bool is_renewed = false;
  std::set<model::Lease> held_leases;
  std::set<std::string> draining_logs;
  /// The logs of `list` that are no longer read.
  std::vector<std::string> ended_logs;
  std::set<std::string> assigned_logs;
  std::vector<model::Assignment> assignments;
  std::vector<std::string> retracted_subjects;
  std::vector<model::Finding> new_findings;
};

void CtLane::write_commit(store::Transaction& transaction, Commit& commit) const {
  const store::Membership member = commit.member;
  commit.is_renewed = store::renew(transaction, member);
  if (!commit.is_renewed) return;
  if (commit.registers_list) {
    store::register_logs(transaction, commit.list->logs, settings_.from_beginning);
    store::set_list_errors(transaction, commit.list->problems);
  }
  std::vector<store::FindingReport> reports;
  if (commit.archive_pause_reason) reports = store::open_archive_gaps(transaction, *commit.archive_pause_reason);
  const auto updates =
      commit.round.snapshots | std::views::transform(&UpdateSlot::Snapshot::update) | std::ranges::to<std::vector>();
  store::AppliedUpdates applied = store::apply_updates(transaction, updates);
  commit.held_leases = std::move(applied.held_leases);
  reports.append_range(applied.reports);
  if (commit.closes_archive_gaps) reports.append_range(store::close_archive_gaps(transaction));
  if (settings_.from_beginning && !updates.empty()) store::note_full_reading(transaction, member);

  commit.ended_logs = store::end_expired_logs(transaction, member);
  if (commit.list) {
    if (commit.registers_list || has_draining_logs_) {
      store::RetirementProgress progress =
          store::advance_retirements(transaction, list_ids(commit.list->get_readable_logs()));
      commit.draining_logs = std::move(progress.draining_logs);
      reports.append_range(progress.reports);
    }
    std::ranges::copy_if(list_ids(commit.list->retired_logs), std::back_inserter(commit.ended_logs),
                         [&](const std::string& log) { return !commit.draining_logs.contains(log); });
  }

  if (commit.offer != offered_) store::offer_to_read(transaction, member, commit.offer);
  if (commit.shares_logs) commit.assigned_logs = store::read_share(transaction, member);
  std::erase_if(commit.round.wanted, [&](const std::string& log) {
    return std::ranges::contains(commit.ended_logs, log) || (commit.shares_logs && !commit.assigned_logs.contains(log));
  });
  commit.assignments = store::exchange_leases(transaction, member, commit.round.kept, commit.round.wanted);
  // These take the locks that writers take after their leases, so they come last.
  commit.retracted_subjects = store::retract_entries(transaction, commit.held_leases);
  commit.new_findings = store::write_and_list_inserted(transaction, reports);
}

Task<> CtLane::commit_round(store::Membership member) {
  const TimePoint asked_at = now();
  const std::optional<std::string>& pause_reason = archive_guard_.get_pause_reason();
  Commit commit{.member = member,
                .round = roster_.plan_round(),
                .list = list_,
                .registers_list = list_ && !list_registered_,
                .shares_logs = !environment_.patience && !stopping() && list_,
                .archive_pause_reason = pause_reason,
                .closes_archive_gaps = has_open_archive_gaps_ && !pause_reason};
  if (commit.shares_logs) commit.offer = {list_ids(list_->get_readable_logs()), roster_.list_failing_logs(asked_at)};
  environment_.breakers->report_lane("ct", pace_.observe(pipeline_.topology(), producer_wait(), asked_at));

  co_await ledger_.transact([&](store::Transaction& transaction) { write_commit(transaction, commit); });

  if (!commit.is_renewed) {
    observer_.warn("ct", "the leases ran out; taking them again from the stored cursors");
    member_.reset();
    is_prepared_ = false;
    offered_ = {};
    *hurry_ = true;
    co_return roster_.lose_all_leases();
  }
  obstacle_.clear();
  list_registered_ = list_ != nullptr;
  has_draining_logs_ = !commit.draining_logs.empty();
  if (commit.closes_archive_gaps && !archive_guard_.get_pause_reason()) has_open_archive_gaps_ = false;
  intake_.database_confirmed(asked_at);
  roster_.conclude_round(commit.round, commit.held_leases, now());
  offered_ = std::move(commit.offer);
  roster_.drop(commit.ended_logs);
  if (commit.shares_logs) roster_.keep_only(commit.assigned_logs);
  for (model::Assignment& assignment : commit.assignments) roster_.start_reader(std::move(assignment));
  for (const model::Finding& finding : commit.new_findings) observer_.finding_made(finding);
  for (const std::string& subject : commit.retracted_subjects) {
    observer_.warn("retracted " + subject, "the log's verified entries do not hold that certificate");
  }
}

}  // namespace weir::lanes
