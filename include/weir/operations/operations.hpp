#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "weir/lanes/lookup.hpp"
#include "weir/lanes/replay.hpp"
#include "weir/operations/errors.hpp"
#include "weir/store/breakers.hpp"
#include "weir/store/graph.hpp"
#include "weir/store/triage.hpp"

/// What the command line and the API both do, where that is more than one call to the store. Each takes its arguments
/// as people write them, and throws `UsageError`, `NotFound` or `Refused`.
namespace weir::operations {

using store::Report;
using store::Transaction;

/// What operations need of the config.
struct Scope : lanes::ReplayRules {
  /// Empty if there is none.
  std::filesystem::path config_file;
};

/// `written` is an id, or a subject that only one finding has.
[[nodiscard]] std::int64_t identify_finding(Transaction& transaction, const std::string& written);
[[nodiscard]] Report show_finding(Transaction& transaction, std::int64_t id);
/// Returns the findings as they are afterwards.
Report decide_findings(Transaction& transaction, const std::vector<std::int64_t>& ids, const store::Decision& decision);

[[nodiscard]] Report show_coverage(Transaction& transaction, const store::Period& period);

struct GraphQuery {
  std::string key;
  /// Empty for any.
  std::string type;
  store::Reach reach;
};
[[nodiscard]] Report show_neighbourhood(Transaction& transaction, const GraphQuery& query);

struct SearchQuery {
  std::string text;
  /// One of `store::search_by_names`, or empty to go by the text's form.
  std::string by;
  /// Of certificates, and again of entities.
  std::size_t limit = 100;
  std::string cursor;
  /// For a caller that has enough of one list.
  bool without_certificates = false;
  bool without_entities = false;
};
/// One page: how it searched, `by` and `text`, then `certificates`, `entities`, and the `next` cursor.
[[nodiscard]] Report search(Transaction& transaction, const SearchQuery& query);
/// One page: `items`, and the `next` cursor. An empty `type` is any.
[[nodiscard]] Report list_entities(Transaction& transaction, const std::string& type, std::size_t limit,
                                   const std::string& cursor);

/// The source that an operator means: its whole name, or a part of only one, since logs have long names.
[[nodiscard]] std::string resolve_source(Transaction& transaction, const Scope& scope, const std::string& written);
/// Waits a few seconds for the running daemons to obey.
Report command_breaker(store::Connection& connection, const Scope& scope, store::BreakerCommand command,
                       const std::string& written);

/// An id or a source that selects nothing is more likely a slip than a wish to do nothing, so it is refused.
[[nodiscard]] store::LetterFilter check_filter(Transaction& transaction, const Scope& scope,
                                               store::LetterFilter filter);
[[nodiscard]] Report show_dead_letter(Transaction& transaction, std::int64_t id);
/// The count of each outcome. With a limit, also the `next` id to go on from.
Report replay_dead_letters(store::Connection& connection, const Scope& scope, const store::LetterFilter& filter,
                           std::optional<std::size_t> limit = {});

void require_key(const sources::Service& service);

struct Question {
  const sources::Service* service = nullptr;
  model::Job job;
};
/// An empty `kind` goes by the query's form. The result points into `scope`.
[[nodiscard]] Question make_question(const Scope& scope, const std::string& source, const std::string& query,
                                     const std::string& kind);
/// As `lanes::look_up`.
Report look_up(const lanes::LookupEnvironment& environment, const Question& question);

}  // namespace weir::operations
