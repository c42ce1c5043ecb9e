#include "weir/watch/watchlist.hpp"

#include <algorithm>

#include "../../src/watch/csv.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/watch/company_list.hpp"

namespace weir::fuzz {
namespace {

using watch::InvalidItem;

void check_item(const watch::WatchItem& item) {
  require(is_text(item.domain) && item.domain.size() <= 253, "a watched domain is text that DNS could hold");
  require(attempt<InvalidItem>([&] { return watch::parse_item((item.tree ? "" : "=") + item.text()); }) == item &&
              watch::WatchItem::from_text(item.text()) == item,
          "an item's text parses back to it");
}

void read_domains(std::string_view input) {
  if (const auto item = attempt<InvalidItem>([&] { return watch::parse_item(input); })) check_item(*item);
  const auto items = attempt<InvalidItem>([&] { return watch::parse_items(input, "list"); });
  if (!items) return;
  const watch::Watchlist watchlist{*items};
  for (const watch::WatchItem& item : *items) {
    check_item(item);
    require(watchlist.owns(item.domain) && watchlist.has_any_within(item.domain), "a list holds each of its items");
    require(!item.tree || watchlist.find("below." + item.domain) != nullptr, "a tree covers the names below it");
  }
}

void read_rows(std::string_view input) {
  std::size_t line = 0;
  bool unclosed = false;
  for (const watch::CsvRow& row : watch::read_csv(input, ',')) {
    require(row.line > line, "rows come in the order of their lines");
    require(!unclosed, "only the last row can be unclosed");
    require(!std::ranges::all_of(row.cells, &std::string::empty), "empty rows are left out");
    line = row.line;
    unclosed = row.unclosed;
  }
}

void read_companies(std::string_view input) {
  const auto ids = attempt<InvalidItem>([&] { return watch::parse_company_list(input, "list"); });
  if (!ids) return;
  require(!ids->empty(), "a list without companies is refused");
  for (const std::string& id : *ids) require(model::to_company_id(id) == id, "a company number has its one spelling");
}

}  // namespace

void fuzz_watchlist(std::string_view input) {
  read_domains(input);
  read_rows(input);
  read_companies(input);
}

}  // namespace weir::fuzz
