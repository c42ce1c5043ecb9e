#include <fmt/format.h>

#include "config_sections.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"
#include "weir/watch/company_list.hpp"

namespace weir::app {
namespace {

constexpr std::size_t max_watchlist_size = 64'000'000;
constexpr std::size_t max_company_file_size = 16'000'000;

std::string required(std::optional<std::string> value, std::string_view written, std::string_view wanted) {
  if (!value) throw std::invalid_argument{fmt::format("\"{}\" is not {}", model::printable(written, 80), wanted)};
  return std::move(*value);
}

std::string name_of(const std::string& text) {
  if (model::fold(text).empty()) throw std::invalid_argument{"write a name with a letter or a digit in it"};
  return operations::to_query(text);
}

}  // namespace

void read_watch(ConfigTable& table, Config& config) {
  sources::Interests& interests = config.interests;
  const auto read = [&](const std::string& key, const ConfigTable::Use& use, bool numbers_too = false) {
    table.texts(
        key,
        [&](const std::string& text) {
          use(text);
          config.watch_origins.try_emplace(key, table.where(key));
        },
        numbers_too);
  };
  read("domains", [&](const std::string& text) { config.rules.domains.push_back(watch::parse_item(text)); });
  read("domain_files", [&](const std::string& name) {
    const std::filesystem::path path = table.resolve(name);
    std::ranges::move(watch::parse_items(model::read_file(path, max_watchlist_size), path.string()),
                      std::back_inserter(config.rules.domains));
  });
  read("hosts", [&](const std::string& text) {
    interests.hosts.insert(required(model::to_network(watch::unwrap(text)), text,
                                    R"(an IP address or a network, such as "192.0.2.128/28")"));
  });
  read("shodan_queries", [&](const std::string& text) { interests.shodan_queries.insert(operations::to_query(text)); });
  read(
      "companies",
      [&](const std::string& text) {
        interests.companies.insert(
            required(model::to_company_id(text), text, "a company number (IČO), which has up to 8 digits"));
      },
      true);
  read("company_files", [&](const std::string& name) {
    const std::filesystem::path path = table.resolve(name);
    const std::vector<std::string> ids =
        watch::parse_company_list(model::read_file(path, max_company_file_size), path.string());
    interests.companies.insert(ids.begin(), ids.end());
  });
  read("company_names", [&](const std::string& text) { interests.company_names.insert(name_of(text)); });
  read("apps", [&](const std::string& text) { interests.apps.insert(name_of(text)); });
  read(
      "app_developers",
      [&](const std::string& text) {
        const std::string_view written = model::trim(text);
        const auto id = model::parse_unsigned(written.substr(written.starts_with("id") ? 2 : 0));
        if (!id)
          throw std::invalid_argument{"write the developer's number, as weir lookup itunes --kind apps NAME shows it"};
        interests.app_developers.insert(*id);
      },
      true);
}

}  // namespace weir::app
