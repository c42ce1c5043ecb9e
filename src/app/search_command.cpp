#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

using store::Report;

constexpr std::size_t largest_page = 10'000;

/// Returns whether all of them had room.
bool append(Report& list, Report& rows, std::size_t limit) {
  const std::size_t taken = std::min(rows.size(), limit - list.size());
  std::move(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(taken), std::back_inserter(list));
  return taken == rows.size();
}

/// Follows the pages until each list has passed the limit, or has ended.
Report gather(Storage& storage, operations::SearchQuery query) {
  const std::size_t limit = std::exchange(query.limit, std::min(query.limit + 1, largest_page));
  Report all;
  while (true) {
    Report page =
        storage.report([&](store::Transaction& transaction) { return operations::search(transaction, query); });
    if (all.is_null()) {
      all = {{"by", page.at("by")},
             {"text", page.at("text")},
             {"certificates", Report::array()},
             {"entities", Report::array()},
             {"truncated", false}};
    }
    query.without_certificates |= !append(all.at("certificates"), page.at("certificates"), limit);
    query.without_entities |= !append(all.at("entities"), page.at("entities"), limit);
    all["truncated"] = query.without_certificates || query.without_entities;
    if (page.at("next").is_null()) return all;
    query.cursor = page.at("next");
  }
}

const char* hint_for(const Report& by) {
  if (by == "fingerprint") return " A precertificate's own fingerprint is not stored; search for one of its names.";
  return by == "tree" ? " For a part of a name, use --by substring." : "";
}

void print_results(Report found) {
  for (Report& entity : found.at("entities")) entity["name"] = entity.at("attributes").value("name", Report{});
  print_section("Certificates", found.at("certificates"), {"not_before", "finding", "names", "issuer", "tbs_sha256"});
  print_section("Entities", found.at("entities"), {"type", "key", "name", "first_seen", "last_seen"});
}

}  // namespace

int search(const Config& config, operations::SearchQuery query, bool json) {
  Storage storage{config};
  const Report found = gather(storage, std::move(query));
  if (found.at("truncated") == true) std::cerr << "weir: there are more; --limit raises the limit\n";
  if (json) return print_json(found);
  print_results(found);
  if (!found.at("certificates").empty() || !found.at("entities").empty()) return EXIT_SUCCESS;
  std::cerr << fmt::format(
      "Nothing is stored for {} by {}.{}{}\n", model::printable(found.at("text").get<std::string>()),
      found.at("by").get<std::string>(), hint_for(found.at("by")),
      config.ct && config.ct->archive ? "" : " Only hits are stored, unless sources.ct.archive is on.");
  return EXIT_SUCCESS;
}

}  // namespace weir::app
