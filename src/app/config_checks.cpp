#include <algorithm>

#include <fmt/format.h>

#include "weir/app/config.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/operations.hpp"
#include "weir/sources/ct/log_list.hpp"
#include "weir/sources/services.hpp"

namespace weir::app {
namespace {

namespace fs = std::filesystem;

void require_source(const Config& config, const std::string& key, const std::string& origin) {
  const auto serves = [&](const auto& service) { return std::ranges::contains(service->profile.serves, key); };
  const auto idle = std::ranges::find_if(config.idle_services, serves);
  if (std::ranges::any_of(config.services, serves)) return;
  const bool is_for_ct = key.starts_with("domain") || idle == config.idle_services.end();
  if (is_for_ct && config.ct) return;
  throw UsageError{fmt::format("{}: no configured source serves {}; add a [sources.{}] table to {}", origin,
                               key == "domain_files" ? "domains" : key, is_for_ct ? "ct" : (*idle)->name(),
                               config.file.string())};
}

}  // namespace

void require_runnable(const Config& config) {
  for (const auto& [key, origin] : config.watch_origins) require_source(config, key, origin);
  if (!config.ct && config.services.empty()) {
    throw UsageError{
        fmt::format("{0}: no configured source would run; add a [sources.ct] table to {0}", config.file.string())};
  }
  for (const auto& service : config.services) {
    operations::require_key(*service);
    const std::string& primary = service->profile.stands_in_for;
    if (!primary.empty() && sources::find_service(config.services, primary) == nullptr) {
      throw UsageError{
          fmt::format("sources.{} is only a fallback; add a [sources.{}] table", service->name(), primary)};
    }
  }
  if (config.certstream && !config.ct) {
    throw UsageError{fmt::format("certstream: it streams the logs that weir reads; add a [sources.ct] table to {}",
                                 config.file.string())};
  }
  if (config.file.empty() && config.rules.matches_nothing()) {
    throw UsageError{"there is nothing to watch; give --watch example.com, --brand example, or --config FILE"};
  }
  if (const auto files = config.watch_origins.find("domain_files");
      files != config.watch_origins.end() && config.rules.domains.empty() && config.ct && !config.ct->archive) {
    throw UsageError{files->second + ": it names no domain, and entries that are read now are not matched again later"};
  }
  if (std::error_code unknown; fs::exists(config.state_dir, unknown) && !fs::is_directory(config.state_dir, unknown)) {
    throw UsageError{fmt::format("state_dir: {} is not a directory", config.state_dir.string())};
  }
  if (!config.ct || config.ct->log_list_is_url()) return;
  try {
    std::ignore = sources::ct::parse_log_list(model::read_file(config.ct->log_list, sources::ct::max_log_list_size));
  } catch (const std::runtime_error& error) {
    throw UsageError{fmt::format("{}: {}", config.log_list_origin, error.what())};
  }
}

}  // namespace weir::app
