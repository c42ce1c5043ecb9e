#include <algorithm>
#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "watch_state.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

using store::Report;

Report rows_without(const Report& rows, const char* column, const Report& usual) {
  Report kept = Report::array();
  std::ranges::copy_if(rows, std::back_inserter(kept), [&](const Report& row) { return row.at(column) != usual; });
  return kept;
}

void print_notices(const Report& status) {
  if (!status.at("logs").empty()) {
    std::cout << (status.at("coverage").at("complete") == true ? "Coverage is complete.\n"
                                                               : "Coverage is incomplete; see weir coverage.\n");
  }
  if (const Report& baselines = status.at("domains_without_baseline"); baselines.at("count") > 0)
    std::cout << describe_missing_baselines(baselines.at("count"), baselines.at("domains")) << ".\n";
  for (const Report& warning : status.at("warnings"))
    std::cout << fmt::format("Warning: {}.\n", model::printable(warning.get<std::string>()));
}

}  // namespace

int show_status(const Config& config, bool json) {
  const Report status = Storage{config}.report(store::read_status);
  if (json) return print_json(status);
  if (status.at("daemons").empty()) std::cout << "No daemon is running.\n";
  std::cout << fmt::format("Findings: {}, of which {} new. Dead letters: {}.\n",
                           grouped(status.at("findings").at("total")), grouped(status.at("findings").at("new")),
                           grouped(status.at("dead_letters")));
  print_notices(status);
  print_section("Daemons", status.at("daemons"), {"host", "started_at", "logs"});
  print_section("Lanes", status.at("lanes"), {"lane", "host", "per_second", "pace_set_by", "reason"});
  print_section("CT logs", status.at("logs"), {"name", "state", "tree_size", "verified_size", "lag", "last_head_at"});
  print_section("Queues", status.at("queues"),
                {"source", "jobs", "deferred", "failing", "expired", "used_today", "daily_quota", "used_this_month",
                 "monthly_quota"});
  print_section("Alerts", status.at("alerts"),
                {"target", "min_score", "undelivered", "for_digest", "delivered", "last_delivered_at"});
  print_section("Held back", rows_without(status.at("queues"), "hold", nullptr), {"source", "hold"});
  print_section("Failing jobs", rows_without(status.at("queues"), "last_error", nullptr),
                {"source", "failing", "last_error"});
  print_section("Incomplete answers", status.at("caveats"), {"source", "kind", "subject", "caveat"});
  print_section("Sources in trouble", rows_without(status.at("breakers"), "health", "healthy"), breaker_columns());
  print_section("Errors", rows_without(status.at("logs"), "error", nullptr), {"name", "updated_at", "error"});
  print_section("Gaps", status.at("gaps"), {"name", "kind", "begin_index", "end_index", "since", "until"});
  return EXIT_SUCCESS;
}

int show_coverage(const Config& config, const store::Period& period, bool check, bool json) {
  const Report coverage = Storage{config}.report(
      [&](store::Transaction& transaction) { return operations::show_coverage(transaction, period); });
  const int exit_status = check && coverage.at("complete") == false ? EXIT_FAILURE : EXIT_SUCCESS;
  if (json) {
    print_json(coverage);
    return exit_status;
  }
  if (coverage.at("logs").empty()) {
    std::cout << "No log has been read yet.\n";
  } else {
    std::cout << (coverage.at("complete") == true ? "Every entry in these ranges was read and verified.\n"
                                                  : "Coverage is incomplete.\n");
  }
  print_section("Logs", coverage.at("logs"),
                {"name", "begin_index", "end_index", "read", "verified", "unread", "last_head_at"});
  print_section("Missing", coverage.at("missing"), {"name", "kind", "begin_index", "end_index", "since", "until"});
  return exit_status;
}

std::vector<std::string> breaker_columns() {
  return {"source", "host", "state", "health", "down_seconds", "next_probe_seconds", "refused", "last_error"};
}

}  // namespace weir::app
