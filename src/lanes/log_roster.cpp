#include "weir/lanes/log_roster.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/model/source_names.hpp"

namespace weir::lanes {
namespace {

/// After failing for this long, a log goes to another daemon, and stays there for `avoidance_time`.
constexpr std::chrono::seconds failover_delay{10};
constexpr std::chrono::minutes avoidance_time{10};

std::uint64_t get_history_size(const model::LogUpdate& update) { return update.history ? update.history->size : 0; }

}  // namespace

LogRoster::LogRoster(runtime::Context context, ReaderServices services)
    : context_{std::move(context)}, services_{std::move(services)} {}

void LogRoster::set_list(const sources::ct::LogList& list, runtime::TimePoint now) {
  for (auto& [id, entry] : entries_) entry.listed = false;
  for (const model::LogInfo& log : list.get_readable_logs()) {
    Entry& entry = entries_.try_emplace(log.id, Entry{.progressed_at = now}).first->second;
    entry.log = log;
    entry.listed = true;
  }
  for (auto& [id, entry] : entries_) {
    if (entry.reader && (!entry.listed || entry.reader->log() != entry.log)) entry.reader->request_stop();
  }
}

LogRoster::Round LogRoster::plan_round() {
  std::erase_if(entries_, [this](const auto& pair) {
    const Entry& entry = pair.second;
    const bool gone = !entry.listed && !entry.reader;
    if (gone) services_.breakers->retire(model::log_source(entry.log.name));
    return gone;
  });
  Round round;
  for (auto& [id, entry] : entries_) {
    retire_reader(entry);
    if (!entry.reader) {
      if (entry.listed && !entry.concluded && !stopping_) round.wanted.push_back(id);
    } else if (!entry.lease_lost) {
      round.kept.push_back(entry.reader->lease().log);
      if (auto snapshot = entry.reader->updates().pending()) round.snapshots.push_back(std::move(*snapshot));
    }
  }
  return round;
}

void LogRoster::conclude_round(const Round& round, const std::set<model::Lease>& held, runtime::TimePoint now) {
  std::map<model::Lease, const UpdateSlot::Snapshot*> sent;
  for (const UpdateSlot::Snapshot& snapshot : round.snapshots) sent.emplace(snapshot.update.lease, &snapshot);
  for (auto& [id, entry] : entries_) {
    const auto found = entry.reader ? sent.find(entry.reader->lease()) : sent.end();
    if (found != sent.end() && !held.contains(found->first)) {
      services_.observer->warn(entry.reader->name(), "another daemon has taken this log over");
      lose_lease(entry);
    } else if (found != sent.end()) {
      entry.reader->updates().confirm(*found->second);
      entry.reader->wake();
      entry.committed = found->second->update;
      if (!entry.committed.error.empty()) {
        entry.failing_since = std::min(entry.failing_since, now);
      } else if (entry.committed.last_head_at) {
        entry.failing_since = runtime::never;
        entry.avoided_until = runtime::long_ago;
      }
      if (const auto& position = entry.committed.position;
          position && entry.furthest < position->read.size + get_history_size(entry.committed)) {
        entry.furthest = position->read.size + get_history_size(entry.committed);
        entry.progressed_at = now;
      }
    }
    retire_reader(entry);
  }
}

void LogRoster::retire_reader(Entry& entry) const {
  if (!entry.reader || !entry.reader->finished()) return;
  if (!entry.lease_lost && !entry.reader->updates().clean()) return;
  if (!entry.lease_lost && !entry.concluded && entry.reader->reached_goal()) {
    entry.concluded = true;
    if (entry.committed.verified_size < entry.committed.tree_size) {
      entry.shortfall = fmt::format("verified only up to entry {} of {}; see weir status",
                                    entry.committed.verified_size, entry.committed.tree_size);
    } else if (entry.reader->saw_misbehaviour()) {
      entry.shortfall = "it signed a head that contradicts what was verified; see weir findings list";
    }
  }
  if (std::exchange(entry.handed_over, false) || entry.lease_lost) services_.breakers->retire(entry.reader->name());
  entry.reader.reset();
  entry.lease_lost = false;
  entry.failing_since = runtime::never;
}

std::vector<std::string> LogRoster::list_failing_logs(runtime::TimePoint now) {
  std::vector<std::string> logs;
  for (auto& [id, entry] : entries_) {
    if (entry.failing_since <= now - failover_delay) entry.avoided_until = now + avoidance_time;
    if (now < entry.avoided_until) logs.push_back(id);
  }
  return logs;
}

void LogRoster::keep_only(const std::set<std::string>& share) {
  for (auto& [id, entry] : entries_) {
    if (!entry.reader || entry.reader->stopping() || share.contains(id)) continue;
    services_.observer->note(entry.reader->name() + ": handing it over to another daemon");
    entry.handed_over = true;
    entry.reader->request_stop();
  }
}

void LogRoster::drop(const std::vector<std::string>& logs) {
  for (const std::string& id : logs) {
    const auto found = entries_.find(id);
    if (found == entries_.end() || !std::exchange(found->second.listed, false) || !found->second.reader) continue;
    services_.observer->note(found->second.reader->name() + ": retired, and no longer read");
    found->second.reader->request_stop();
  }
}

void LogRoster::start_reader(model::Assignment assignment) {
  Entry& entry = entries_.at(assignment.log_id);
  if (entry.concluded || stopping_) return;
  entry.reader = std::make_shared<LogReader>(context_, services_, entry.log, std::move(assignment));
  entry.reader->start(services_.hurry);
}

void LogRoster::lose_lease(Entry& entry) {
  if (!entry.reader) return;
  entry.lease_lost = true;
  entry.reader->request_stop();
}

void LogRoster::lose_all_leases() {
  for (auto& [id, entry] : entries_) lose_lease(entry);
}

void LogRoster::stop_all() {
  stopping_ = true;
  for (auto& [id, entry] : entries_) {
    if (entry.reader) entry.reader->request_stop();
  }
}

void LogRoster::give_up_idle(runtime::TimePoint since, const std::string& otherwise) {
  for (auto& [id, entry] : entries_) {
    if (entry.concluded || entry.progressed_at > since) continue;
    std::string why = otherwise.empty() ? entry.committed.error : otherwise;
    if (why.empty()) why = entry.reader ? "it is slow, or its entries are being read again" : "another daemon holds it";
    entry.concluded = true;
    entry.shortfall = "given up after making no progress: " + why;
    if (entry.reader) entry.reader->request_stop();
  }
}

bool LogRoster::all_concluded() const {
  return std::ranges::all_of(entries_, [](const auto& pair) { return pair.second.concluded || !pair.second.listed; });
}

std::vector<std::string> LogRoster::shortfalls() const {
  std::vector<std::string> lines;
  for (const auto& [id, entry] : entries_) {
    if (!entry.listed || (entry.concluded && entry.shortfall.empty())) continue;
    lines.push_back(
        fmt::format("{}: {}", model::log_source(entry.log.name), entry.concluded ? entry.shortfall : "interrupted"));
  }
  return lines;
}

bool LogRoster::readers_finished() const {
  return std::ranges::all_of(entries_,
                             [](const auto& pair) { return !pair.second.reader || pair.second.reader->finished(); });
}

bool LogRoster::all_committed() const {
  return std::ranges::all_of(entries_, [](const auto& pair) {
    const Entry& entry = pair.second;
    return !entry.reader || entry.lease_lost || entry.reader->updates().clean();
  });
}

std::vector<LogProgress> LogRoster::progress() const {
  std::vector<LogProgress> logs;
  for (const auto& [id, entry] : entries_) {
    if (!entry.reader) continue;
    const model::LogUpdate& state = entry.committed;
    LogProgress& log = logs.emplace_back(LogProgress{
        .name = entry.log.name, .last_head_at = state.last_head_at.value_or(0), .failing = !state.error.empty()});
    if (!state.position) continue;
    log.lag = state.tree_size - state.position->read.size;
    if (state.history) log.lag += state.position->first_index - state.history->size;
    log.unverified = state.position->read.size - state.position->verified.size + get_history_size(state);
    for (const model::UnverifiedRange& range : state.unverified) log.unverified += range.range().size();
  }
  return logs;
}

}  // namespace weir::lanes
