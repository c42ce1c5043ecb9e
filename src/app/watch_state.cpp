#include "watch_state.hpp"

#include <algorithm>
#include <fstream>
#include <ranges>

#include <fmt/format.h>

#include "weir/app/table.hpp"
#include "weir/model/state_files.hpp"
#include "weir/model/text.hpp"

namespace weir::app {
namespace {

namespace fs = std::filesystem;
using Items = std::vector<std::string>;

constexpr std::chrono::days removal_warning_duration{1};
constexpr std::size_t max_named_domains = 100;

/// Sorted. A file that is missing or cannot be read has none.
Items read_items(const fs::path& path) {
  Items items;
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) items.push_back(line);
  std::ranges::sort(items);
  return items;
}

/// Sorted and distinct, each as "KEY VALUE".
Items list_watched_items(const Config& config) {
  Items items;
  const auto add = [&](std::string_view key, auto&& values) {
    for (const auto& value : values) items.push_back(model::printable(fmt::format("{} {}", key, value)));
  };
  const sources::Interests& interests = config.interests;
  add("domain", config.rules.domains | std::views::transform(&watch::WatchItem::domain));
  for (const watch::Brand& brand : config.rules.brands) add("brand", brand.spellings);
  add("pattern", config.rules.patterns);
  add("host", interests.hosts);
  add("Shodan query", interests.shodan_queries);
  add("company", interests.companies);
  add("company name", interests.company_names);
  add("app", interests.apps);
  add("app developer", interests.app_developers);
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  return items;
}

std::optional<std::string> describe_removal(const Items& previous, const Items& current) {
  Items removed;
  std::ranges::set_difference(previous, current, std::back_inserter(removed));
  if (2 * removed.size() <= previous.size()) return std::nullopt;
  return fmt::format("watch: this config removes {} of the {} watched before, such as the {}", grouped(removed.size()),
                     count_of(previous.size(), "item", "items"), model::printable(removed.front(), 100));
}

}  // namespace

std::optional<std::string> find_removal_warning(const Config& config) {
  const Items current = list_watched_items(config);
  if (auto warning = describe_removal(read_items(config.state_dir / model::watchlist_file), current)) return warning;
  const fs::path previous_path = config.state_dir / model::previous_watchlist_file;
  std::error_code error;
  const fs::file_time_type removed_at = fs::last_write_time(previous_path, error);
  if (error || removed_at < fs::file_time_type::clock::now() - removal_warning_duration) return std::nullopt;
  return describe_removal(read_items(previous_path), current);
}

void save_watchlist(const Config& config) {
  const Items previous = read_items(config.state_dir / model::watchlist_file);
  const Items current = list_watched_items(config);
  if (previous == current) return;
  const auto write_items = [&](const char* name, const Items& items) {
    model::replace_file(config.state_dir / name, fmt::to_string(fmt::join(items, "\n")));
  };
  if (describe_removal(previous, current)) write_items(model::previous_watchlist_file, previous);
  write_items(model::watchlist_file, current);
}

Items list_domains_without_baseline(const Config& config, const watch::Watchlist& watchlist) {
  if (!config.ct) return {};
  const Items complete_items = read_items(config.state_dir / model::baselines_file);
  Items items = watchlist.list_outermost_items();
  std::erase_if(items, [&](const std::string& item) { return std::ranges::binary_search(complete_items, item); });
  return items;
}

std::string describe_missing_baselines(std::size_t count, const Items& examples) {
  const std::size_t named_count = std::min(examples.size(), max_named_domains);
  return fmt::format("No baseline yet for {}, so the first certificate from each issuer alerts: {}{}",
                     count_of(count, "domain", "domains"), fmt::join(std::span{examples}.first(named_count), ", "),
                     named_count < count ? fmt::format(" and {} more", grouped(count - named_count)) : "");
}

}  // namespace weir::app
