#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/alerts/target.hpp"
#include "weir/lanes/ct_settings.hpp"
#include "weir/model/retention.hpp"
#include "weir/net/network.hpp"
#include "weir/net/server_settings.hpp"
#include "weir/operations/errors.hpp"
#include "weir/sources/settings.hpp"
#include "weir/watch/rules.hpp"

namespace weir::app {

using operations::UsageError;

struct HttpSettings {
  net::Authority listen{.host = "127.0.0.1", .port = 9478};
  /// Otherwise weir goes on without it if the address is taken.
  bool listen_is_set = false;
  /// Absent for the one that weir makes. A secret.
  std::optional<std::string> token;
  std::optional<net::ServerIdentity> tls;

  bool operator==(const HttpSettings&) const = default;
};

struct AlertSettings {
  alerts::Target target;
  sources::Profile profile;
};

/// What the command line adds to the config.
struct ConfigOverrides {
  std::vector<std::string> domains;
  std::vector<std::string> brands;
  /// Replaces `sources.ct.contact`.
  std::optional<std::string> contact;
};

struct Config {
  /// Empty if there is none.
  std::filesystem::path file;
  std::filesystem::path state_dir;
  /// Absent for the private server. A secret.
  std::optional<std::string> database_url;
  HttpSettings http;
  /// Absent if it is off.
  std::optional<net::ServerSettings> certstream;
  net::NetworkSettings network;
  std::size_t threads = 1;
  runtime::Duration drain_timeout = std::chrono::seconds{15};

  watch::RuleSettings rules;
  sources::Interests interests;
  /// For each key of [watch] that is in use, where it was given, as an error message would begin.
  std::map<std::string, std::string> watch_origins;

  /// Absent if the source is not configured.
  std::optional<lanes::CtSettings> ct;
  std::string log_list_origin;
  /// Those that run, with a pipeline each, and the others.
  sources::Services services;
  std::map<std::string, runtime::PipelineSettings> pipelines;
  sources::Services idle_services;

  /// Each has a pipeline too.
  std::vector<AlertSettings> alerts;
  runtime::Duration silence_after = std::chrono::minutes{15};

  model::Retention retention;
};

/// Reads the file, or else the one that WEIR_CONFIG names or the system's, if any, with the files and environment
/// variables that it draws on. Throws `UsageError`.
[[nodiscard]] Config load_config(std::filesystem::path file, const ConfigOverrides& extra);

/// Throws `UsageError` unless a daemon could do what the config asks.
void require_runnable(const Config& config);

[[nodiscard]] std::string version();

}  // namespace weir::app
