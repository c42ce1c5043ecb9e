#include <algorithm>

#include <fmt/format.h>

#include "config_sections.hpp"
#include "weir/lanes/alert_service.hpp"
#include "weir/lanes/service_settings.hpp"
#include "weir/model/alert.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"

namespace weir::app {
namespace {

using alerts::Kind;

std::string read_name(ConfigTable& table, Kind kind, const Config& config) {
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(config.alerts, [&](const AlertSettings& other) { return other.target.name == name; });
  };
  const std::string stem =
      fmt::format("{}{}", model::alert_prefix, alerts::kind_names.at(static_cast<std::size_t>(kind)));
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}-{}", stem, number);
  table.text("name", [&](const std::string& text) {
    constexpr std::size_t longest = 40;
    const std::string own = model::to_lower_ascii(text);
    if (own.empty() || own.size() > longest ||
        own.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
      throw std::invalid_argument{"write up to 40 letters, digits, hyphens and underscores"};
    }
    name = std::string{model::alert_prefix} + own;
    if (is_taken(name)) throw std::invalid_argument{"another target has this name"};
  });
  return name;
}

void read_destination(ConfigTable& table, alerts::Target& target) {
  if (target.kind == Kind::jsonl) {
    table.text("path", [&](const std::string& text) { target.path = table.resolve(text); });
    if (target.path.empty()) table.fail("path", "write the file that the lines go to");
    if (std::error_code unknown; !std::filesystem::is_directory(target.path.parent_path(), unknown))
      table.fail("path", "its directory does not exist");
    return;
  }
  const std::string url_variable = operations::variable_for(target.name, "url");
  table.secret("url", url_variable.c_str(), [&](const std::string& url) {
    if (!net::Url::parse_secure(url).credentials.empty())
      throw std::invalid_argument{"write it without a user or a password"};
    target.url = url.substr(0, url.find('#'));
  });
  if (target.url.empty()) table.fail("url", fmt::format("set url or url_file, or {} in the environment", url_variable));
  if (target.kind != Kind::webhook) return;
  table.secret("secret", operations::variable_for(target.name, "secret").c_str(),
               [&](const std::string& secret) { target.secret = alerts::signing_key(secret); });
}

}  // namespace

void read_alerts(ConfigTable& root, Config& config) {
  root.duration("silence_after", config.silence_after);
  for (ConfigTable* table : root.tables("alerts")) {
    alerts::Target target;
    const std::optional<std::size_t> kind = table->choice("kind", alerts::kind_names);
    if (!kind) table->fail("kind", fmt::format("write one of {}", fmt::join(alerts::kind_names, ", ")));
    target.kind = static_cast<Kind>(*kind);
    target.name = read_name(*table, target.kind, config);
    read_destination(*table, target);
    table->number("min_score", target.min_score, 0, 100);
    table->number("digest_score", target.digest_score, 0, 100);
    table->duration("digest_interval", target.digest_interval);
    table->number("burst", target.burst, 0, 1'000'000);
    sources::Profile profile = lanes::profile_for(target);
    read_pace(*table, profile);
    config.pipelines.emplace(target.name, lanes::make_default_pipeline_settings(target.name));
    config.alerts.push_back({.target = std::move(target), .profile = std::move(profile)});
  }
}

}  // namespace weir::app
