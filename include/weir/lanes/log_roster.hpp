#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "weir/lanes/log_reader.hpp"
#include "weir/sources/ct/log_list.hpp"

namespace weir::lanes {

/// The logs that a daemon should read, and the reader that it has for each. Use it from one strand.
class LogRoster {
 public:
  /// What to ask of the database in one transaction.
  struct Round {
    std::vector<UpdateSlot::Snapshot> snapshots;
    std::vector<std::int32_t> kept;
    std::vector<std::string> wanted;
  };

  LogRoster(runtime::Context context, ReaderServices services);

  /// Stops the readers of logs that have left the list or changed.
  void set_list(const sources::ct::LogList& list, runtime::TimePoint now);

  [[nodiscard]] Round plan_round();
  /// `held` are the leases under which the round's updates were written.
  void conclude_round(const Round& round, const std::set<model::Lease>& held, runtime::TimePoint now);
  /// Stops the readers of all other logs, whose leases are given up once their cursors are committed.
  void keep_only(const std::set<std::string>& share);
  /// As if the list no longer had them.
  void drop(const std::vector<std::string>& logs);
  /// The logs that this daemon has failed to read for some seconds, now or recently.
  [[nodiscard]] std::vector<std::string> list_failing_logs(runtime::TimePoint now);
  void start_reader(model::Assignment assignment);
  void lose_all_leases();
  void stop_all();

  /// Gives up each log that has made no progress since then. `otherwise` is why, if the log itself gives no reason.
  void give_up_idle(runtime::TimePoint since, const std::string& otherwise);
  /// In a single pass: every log has been read to its end or given up.
  [[nodiscard]] bool all_concluded() const;
  /// In a single pass: each log that is not verified up to its first head, and why.
  [[nodiscard]] std::vector<std::string> shortfalls() const;

  [[nodiscard]] bool readers_finished() const;
  [[nodiscard]] bool all_committed() const;
  [[nodiscard]] std::vector<LogProgress> progress() const;

 private:
  struct Entry {
    model::LogInfo log;
    bool listed = true;
    std::shared_ptr<LogReader> reader;
    bool lease_lost = false;
    bool handed_over = false;
    model::LogUpdate committed;
    /// The furthest that the cursor has been. Reading again what lies before it is not progress.
    std::optional<std::uint64_t> furthest;
    runtime::TimePoint progressed_at;
    runtime::TimePoint failing_since = runtime::never;
    /// Until then, other daemons are preferred for this log.
    runtime::TimePoint avoided_until = runtime::long_ago;
    bool concluded = false;
    std::string shortfall;
  };

  static void lose_lease(Entry& entry);
  void retire_reader(Entry& entry) const;

  runtime::Context context_;
  ReaderServices services_;
  std::map<std::string, Entry> entries_;
  bool stopping_ = false;
};

}  // namespace weir::lanes
