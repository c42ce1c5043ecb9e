#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "weir/runtime/breaker.hpp"
#include "weir/runtime/pipeline_settings.hpp"

namespace weir::lanes {

struct CtSettings {
  /// A URL, or the path of a file.
  std::string log_list = "https://www.gstatic.com/ct/log_list/v3/log_list.json";
  /// Absent: ten minutes for a URL, and five seconds for a file.
  std::optional<runtime::Duration> log_list_refresh;
  bool from_beginning = false;
  bool archive = false;
  /// The free bytes below which the private server stops archiving. Absent for `ArchiveGuard`'s default.
  std::optional<std::size_t> archive_reserve;
  std::string user_agent;
  runtime::Duration poll_interval = std::chrono::seconds{8};
  /// Absent: ten seconds for heads, and a minute for pages.
  std::optional<runtime::Duration> timeout;
  /// Requests to each log.
  std::optional<runtime::Rate> rate;
  /// Bytes from all logs together.
  std::optional<runtime::Rate> bandwidth;
  /// Requests in flight to each log.
  std::size_t max_requests = 64;
  std::size_t byte_budget = std::size_t{128} * 1000 * 1000;
  runtime::BreakerPolicy breaker;

  /// Its `rate` counts entries, as they are requested.
  runtime::PipelineSettings pipeline{
      .name = "ct",
      .concurrency = 4,
      .min_demand = 1,
      .max_demand = 4,
      .batchers = {
          {.name = "enrich", .concurrency = 2, .batch_size = 500, .batch_timeout = std::chrono::milliseconds{50}},
          {.name = "index", .concurrency = 2, .batch_size = 500, .batch_timeout = std::chrono::milliseconds{250}}}};

  [[nodiscard]] bool log_list_is_url() const { return log_list.contains("://"); }
  /// The list's own file, or where the one at its URL is cached.
  [[nodiscard]] std::filesystem::path local_log_list(const std::filesystem::path& state_dir) const;
};

}  // namespace weir::lanes
