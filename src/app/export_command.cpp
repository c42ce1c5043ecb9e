#include <algorithm>
#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/alerts/exports.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/store/archive.hpp"

namespace weir::app {

using store::Report;
using store::Transaction;

int export_findings(const Config& config, store::FindingFilter filter, const std::string& format) {
  const bool omits_dismissed = (format == "stix" || format == "misp") && filter.statuses.empty();
  if (filter.statuses.empty() && format == "rpz") filter.statuses = {"confirmed"};
  filter.above_id = 0;
  Storage storage{config};
  std::string identity;
  std::vector<watch::WatchItem> ours = config.rules.domains;
  storage.connection().transact([&](Transaction& transaction) {
    identity = store::read_identity(transaction);
    // The daemon may have been given more on its command line.
    for (const std::string& domain : store::read_watched_domains(transaction))
      ours.push_back(watch::WatchItem::from_text(domain));
  });
  const auto visit_selected = [&](const store::FindingFilter& selection, const alerts::FindingVisitor& visit) {
    store::visit_finding_pages(storage.connection(), selection, [&](const Report& page) {
      for (const Report& finding : page) {
        // One that an earlier export had blocked stays, so that this one lifts the block.
        if (!omits_dismissed || finding.at("status") != "dismissed" || finding.at("ever_confirmed") == true)
          visit(finding);
      }
    });
  };
  const auto visit_confirmed = [&](const alerts::FindingVisitor& visit) {
    if (!filter.statuses.empty() && !std::ranges::contains(filter.statuses, "confirmed")) return;
    store::FindingFilter confirmed = filter;
    confirmed.statuses = {"confirmed"};
    visit_selected(confirmed, visit);
  };
  const watch::Watchlist watchlist{std::move(ours)};
  const alerts::Export data{.visit_findings = std::bind_front(visit_selected, filter),
                            .visit_confirmed_findings = visit_confirmed,
                            .identity = identity,
                            .now = std::chrono::system_clock::now(),
                            .is_ours = [&](const std::string& subject) {
                              return watchlist.owns(subject) || watchlist.has_any_within(subject) ||
                                     std::ranges::any_of(config.interests.hosts, [&](const std::string& host) {
                                       return model::network_holds(host, subject);
                                     });
                            }};
  if (format == "stix") alerts::write_stix(std::cout, data);
  if (format == "misp") alerts::write_misp(std::cout, data);
  if (format == "csv") alerts::write_csv(std::cout, data);
  if (const std::size_t left_out = format == "rpz" ? alerts::write_rpz(std::cout, data) : 0; left_out > 0) {
    std::cerr << fmt::format(
        "weir: {} left out; a zone takes only confirmed domains that are neither ours nor shared\n",
        count_of(left_out, "finding is", "findings are"));
  }
  if (format == "jsonl") data.visit_findings(print_json);
  return EXIT_SUCCESS;
}

}  // namespace weir::app
