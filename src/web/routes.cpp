#include "routes.hpp"

#include <ctime>

#include <nlohmann/json.hpp>

#include "weir/model/finding.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/text.hpp"

namespace weir::web {
namespace {

using store::Report;
using store::Transaction;
using Handler = std::function<Report(const Call&)>;

constexpr std::size_t replays_in_a_page = 200;

Handler in_transaction(std::function<Report(const Call&, Transaction&)> work) {
  return [work = std::move(work)](const Call& call) {
    Report result;
    call.connection.transact([&](Transaction& transaction) {
      transaction.query("SET LOCAL statement_timeout = '5s'");
      result = work(call, transaction);
    });
    return result;
  };
}

std::size_t page_size(const Arguments& arguments) { return arguments.count("limit", 100, 1000); }

std::optional<std::int64_t> id_cursor(const Arguments& arguments) { return arguments.number("cursor", 1, INT64_MAX); }

/// `rows` were read with a limit of one more, which shows whether there is a next page.
Report page_of(Report rows, std::size_t size) {
  const bool more = rows.size() > size;
  if (more) rows.erase(size);
  Report next = more ? Report(model::serialize_json(rows.back().at("id"))) : Report{};
  return {{"items", std::move(rows)}, {"next", std::move(next)}};
}

store::Period period_of(const Arguments& arguments) {
  return {.since = arguments.moment("since"), .until = arguments.moment("until")};
}

Report list_findings(const Call& call, Transaction& transaction) {
  const Arguments& given = call.arguments;
  return page_of(
      store::list_findings(transaction, {.kinds = given.choices("kind", model::finding_kinds),
                                         .statuses = given.choices("status", store::finding_statuses),
                                         .min_score = static_cast<int>(given.number("min_score", 0, 100).value_or(0)),
                                         .subject = std::string{model::trim(given.text("subject").value_or(""))},
                                         .period = period_of(given),
                                         .below_id = id_cursor(given),
                                         .limit = page_size(given) + 1}),
      page_size(given));
}

Report show_finding(const Call& call, Transaction& transaction) {
  return operations::show_finding(transaction, call.id);
}

Handler decide(const char* status) {
  return in_transaction([status](const Call& call, Transaction& transaction) {
    store::Decision decision{.status = status, .by = model::printable(call.arguments.text("by").value_or("api"), 200)};
    if (const auto reason = call.arguments.text("reason"))
      decision.reason = model::printable(*reason, store::max_reason_size);
    return operations::decide_findings(transaction, {call.id}, decision).at(0);
  });
}

Report list_entities(const Call& call, Transaction& transaction) {
  const Arguments& given = call.arguments;
  return operations::list_entities(transaction, given.text("type").value_or(""), page_size(given),
                                   given.text("cursor").value_or(""));
}

Report show_neighbours(const Call& call, Transaction& transaction) {
  constexpr std::size_t most = 10'000;
  const Arguments& given = call.arguments;
  const store::Reach usual;
  return operations::show_neighbourhood(
      transaction, {.key = given.required("key"),
                    .type = given.text("type").value_or(""),
                    .reach = {.depth = static_cast<unsigned>(given.number("depth", 0, 10).value_or(usual.depth)),
                              .hub_degree = given.count("hub", usual.hub_degree, most),
                              .max_edges = given.count("limit", usual.max_edges, most)}});
}

Report search(const Call& call, Transaction& transaction) {
  const Arguments& given = call.arguments;
  return operations::search(transaction, {.text = given.required("q"),
                                          .by = given.text("by").value_or(""),
                                          .limit = page_size(given),
                                          .cursor = given.text("cursor").value_or("")});
}

Report look_up(const Call& call) {
  const Arguments& given = call.arguments;
  const operations::Question question = operations::make_question(
      call.scope, given.required("source"), given.required("query"), given.text("kind").value_or(""));
  try {
    return operations::look_up({.connection = &call.connection,
                                .network = call.environment.network,
                                .services = &call.scope.services,
                                .installation = call.environment.installation,
                                .host = call.environment.host,
                                .note = [](const std::string& /*wait*/) {},
                                .longest_wait = std::chrono::seconds{5},
                                .stop = call.stop},
                               question);
  } catch (const store::Unavailable&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw Unanswered{error.what()};
  }
}

Report show_status(const Call& /*call*/, Transaction& transaction) { return store::read_status(transaction); }

Report show_coverage(const Call& call, Transaction& transaction) {
  return operations::show_coverage(transaction, period_of(call.arguments));
}

Report list_breakers(const Call& /*call*/, Transaction& transaction) {
  return {{"items", store::list_breakers(transaction)}};
}

Report list_breaker_changes(const Call& call, Transaction& transaction) {
  const std::int64_t an_hour_ago = std::time(nullptr) - 3600;
  return {{"items", store::list_breaker_changes(transaction, call.arguments.moment("since").value_or(an_hour_ago))}};
}

Handler order(store::BreakerCommand command) {
  return [command](const Call& call) {
    return operations::command_breaker(call.connection, call.scope, command, call.arguments.required("source"));
  };
}

store::LetterFilter letter_filter(const Arguments& given) {
  store::LetterFilter filter{.ids = given.ids("ids"), .source = given.text("source"), .cause = given.text("cause")};
  const std::vector<std::string> stages = given.choices("stage", store::letter_stages);
  if (stages.size() > 1) throw operations::UsageError{"stage: write only one"};
  if (!stages.empty()) filter.stage = stages.front();
  return filter;
}

Report list_dead_letters(const Call& call, Transaction& transaction) {
  store::LetterFilter filter = operations::check_filter(transaction, call.scope, letter_filter(call.arguments));
  filter.below_id = id_cursor(call.arguments).value_or(filter.below_id);
  return page_of(store::list_dead_letters(transaction, filter, page_size(call.arguments) + 1),
                 page_size(call.arguments));
}

Report group_dead_letters(const Call& call, Transaction& transaction) {
  const store::LetterFilter filter = operations::check_filter(transaction, call.scope, letter_filter(call.arguments));
  return {{"items", store::group_dead_letters(transaction, filter)}};
}

Report show_dead_letter(const Call& call, Transaction& transaction) {
  return operations::show_dead_letter(transaction, call.id);
}

Report replay_dead_letters(const Call& call) {
  // A script's unset variable must not come to mean every dead letter.
  for (const char* name : {"ids", "source", "stage", "cause"}) call.arguments.refuse_if_empty(name);
  store::LetterFilter filter = letter_filter(call.arguments);
  filter.above_id = id_cursor(call.arguments).value_or(0);
  return operations::replay_dead_letters(call.connection, call.scope, filter, replays_in_a_page);
}

Report show_openapi(const Call& /*call*/) {
  return model::deserialize_ordered_json(
#include "openapi.inc"
  );
}

}  // namespace

std::span<const Route> routes() {
  using store::BreakerCommand;
  constexpr bool slow = true;
  static const std::vector<Route> all{
      {"GET",
       "/findings",
       {"kind", "status", "min_score", "subject", "since", "until", "limit", "cursor"},
       in_transaction(list_findings)},
      {"GET", "/findings/{id}", {}, in_transaction(show_finding)},
      {"POST", "/findings/{id}/confirm", {"reason", "by"}, decide("confirmed")},
      {"POST", "/findings/{id}/dismiss", {"reason", "by"}, decide("dismissed")},
      {"POST", "/findings/{id}/reopen", {"reason", "by"}, decide("new")},
      {"GET", "/entities", {"type", "limit", "cursor"}, in_transaction(list_entities)},
      {"GET", "/neighbours", {"key", "type", "depth", "hub", "limit"}, in_transaction(show_neighbours)},
      {"GET", "/search", {"q", "by", "limit", "cursor"}, in_transaction(search)},
      {"POST", "/lookups", {"source", "query", "kind"}, look_up, slow},
      {"GET", "/status", {}, in_transaction(show_status)},
      {"GET", "/coverage", {"since", "until"}, in_transaction(show_coverage)},
      {"GET", "/breakers", {}, in_transaction(list_breakers)},
      {"GET", "/breakers/history", {"since"}, in_transaction(list_breaker_changes)},
      {"POST", "/breakers/reset", {"source"}, order(BreakerCommand::reset), slow},
      {"POST", "/breakers/disable", {"source"}, order(BreakerCommand::disable), slow},
      {"POST", "/breakers/enable", {"source"}, order(BreakerCommand::enable), slow},
      {"GET", "/dead-letters", {"source", "stage", "cause", "limit", "cursor"}, in_transaction(list_dead_letters)},
      {"GET", "/dead-letters/groups", {"source", "stage"}, in_transaction(group_dead_letters)},
      {"GET", "/dead-letters/{id}", {}, in_transaction(show_dead_letter)},
      {"POST", "/dead-letters/replay", {"ids", "source", "stage", "cause", "cursor"}, replay_dead_letters, slow},
      {"GET", "/openapi.json", {}, show_openapi}};
  return all;
}

}  // namespace weir::web
