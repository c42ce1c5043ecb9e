#include "weir/lanes/replay.hpp"

#include <map>

#include "weir/lanes/entry_examiner.hpp"
#include "weir/model/alert.hpp"
#include "weir/runtime/rejected.hpp"
#include "weir/sources/services.hpp"
#include "weir/store/erasure.hpp"
#include "weir/store/graph.hpp"
#include "weir/store/job_letters.hpp"
#include "weir/store/jobs.hpp"
#include "weir/store/source_findings.hpp"

namespace weir::lanes {
namespace {

using runtime::Outcome;

class Replayer {
 public:
  Replayer(store::Connection& connection, const ReplayRules& today)
      : connection_{connection}, today_{today}, hit_settings_{make_hit_settings(today.rules, today.services)} {}

  /// Nothing if the letter is gone.
  std::optional<Outcome> replay(std::int64_t id) {
    std::optional<Outcome> outcome;
    std::string stage = "decode";
    const auto fail_again = [&](const std::exception& error) {
      connection_.transact(
          [&](store::Transaction& transaction) { store::note_failed_replay(transaction, id, stage, error.what()); });
      return Outcome::dead;
    };
    try {
      connection_.transact([&](store::Transaction& transaction) {
        if (std::optional<store::JobLetter> job = store::take_job_letter(transaction, id)) {
          outcome = replay_job(transaction, std::move(*job), stage);
          return;
        }
        std::optional<store::ClaimedLetter> letter = store::claim_dead_letter(transaction, id);
        if (!letter) return;
        std::optional<model::LogEntry> wanted =
            rules_for(transaction, letter->watchlist).examiner.examine(letter->entry.leaf);
        if (wanted) {
          stage = wanted->is_hit() ? "enrich" : "index";
          copy_location(letter->entry, *wanted);
        }
        outcome = store::revive(transaction, *letter, std::move(wanted), hit_settings_);
      });
    } catch (const model::Malformed& error) {
      return fail_again(error);
    } catch (const runtime::Rejected& error) {
      return fail_again(error);
    }
    return outcome;
  }

 private:
  /// An old response adds to the graph, but is no news: nothing is compared with it, and it is asked for afresh.
  Outcome replay_job(store::Transaction& transaction, store::JobLetter letter, std::string& stage) const {
    const std::string& source = letter.job.question.source;
    if (source.starts_with(model::alert_prefix)) {
      store::enqueue(transaction, {letter.job});
      return Outcome::handed_back;
    }
    const sources::Service* service = sources::find_service(today_.services, source);
    if (service == nullptr) service = sources::find_service(today_.idle_services, source);
    if (service == nullptr) throw model::Malformed{"this weir has no such source"};
    const bool answered = letter.stage != "fetch";
    if (answered) {
      const net::Response response{.status = letter.status, .body = std::move(letter.body)};
      const model::Observation whole = service->read(letter.job, response);
      const model::Observation seen = store::without_erased(transaction, whole).value_or(whole);
      stage = "enrich";
      store::write_evidence(transaction, source, seen.evidence);
      store::write_source_findings(transaction, seen.findings);
      store::write_graph(transaction,
                         std::array{store::Claim{.graph = &seen.graph,
                                                 .source = source,
                                                 .evidence = letter.job.question.text(),
                                                 .response = seen.keep_body ? response.body : std::string_view{}}},
                         store::Age::old);
    }
    letter.job.cursor.clear();
    if (!answered || letter.job.watched) store::enqueue(transaction, {letter.job});
    return answered ? Outcome::stored : Outcome::handed_back;
  }

  struct Rules {
    Rules(watch::RuleSettings settings, bool archive) : rules{std::move(settings)}, examiner{rules, archive} {}
    watch::Rules rules;
    EntryExaminer examiner;
  };

  Rules& rules_for(store::Transaction& transaction, std::int32_t number) {
    if (const auto known = rules_.find(number); known != rules_.end()) return known->second;
    const store::StoredWatchlist stored = store::read_watchlist(transaction, number);
    watch::RuleSettings both = today_.rules;
    for (const std::string& domain : stored.domains) both.domains.push_back(watch::WatchItem::from_text(domain));
    both.add_searches(stored.searches);
    return rules_.try_emplace(number, std::move(both), today_.archive || stored.archive).first->second;
  }

  store::Connection& connection_;
  const ReplayRules& today_;
  store::HitSettings hit_settings_;
  std::map<std::int32_t, Rules> rules_;
};

}  // namespace

runtime::Tally replay_dead_letters(store::Connection& connection, const std::vector<std::int64_t>& ids,
                                   const ReplayRules& rules) {
  Replayer replayer{connection, rules};
  runtime::Tally tally;
  for (const std::int64_t id : ids) {
    if (const auto outcome = replayer.replay(id)) ++tally[*outcome];
  }
  return tally;
}

}  // namespace weir::lanes
