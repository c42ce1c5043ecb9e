#include "weir/app/config.hpp"

#include <algorithm>
#include <iostream>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include "config_sections.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/installation.hpp"
#include "weir/model/text.hpp"
#include "weir/net/http.hpp"
#include "weir/operations/units.hpp"
#include "weir/store/connection.hpp"

namespace weir::app {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_config_size = 16'000'000;

toml::table parse_file(const fs::path& file) {
  try {
    const std::string text = model::read_file(file, max_config_size);
    if (text.contains('\0')) throw UsageError{file.string() + ": this is not UTF-8 text; save it as UTF-8"};
    return toml::parse(text, file.string());
  } catch (const toml::parse_error& error) {
    // The parser goes on to quote what it saw, which may be part of a secret.
    const std::string_view problem = error.description().substr(0, error.description().find(", saw"));
    throw UsageError{fmt::format(
        "{}:{}:{}: this is not valid TOML: {}. Use plain spaces and straight quotes, single ones around a backslash",
        file.string(), error.source().begin.line, error.source().begin.column, problem)};
  } catch (const std::runtime_error& error) {
    throw UsageError{error.what()};
  }
}

fs::path default_state_dir() {
  if (const auto given = from_environment("STATE_DIRECTORY")) return *given;
  if (const auto base = from_environment("XDG_STATE_HOME")) return fs::path{*base} / "weir";
  if (const auto home = from_environment("HOME")) return fs::path{*home} / ".local/state/weir";
  return fs::absolute("weir-state");
}

net::ProxyRules proxy_from_environment() {
  const auto either = [](const char* upper, const char* lower) {
    return from_environment(upper).value_or(from_environment(lower).value_or(""));
  };
  try {
    return {either("HTTPS_PROXY", "https_proxy"), either("NO_PROXY", "no_proxy")};
  } catch (const net::Error& error) {
    throw UsageError{fmt::format("HTTPS_PROXY: {}", error.what())};
  }
}

void read_daemon(ConfigTable& root, Config& config) {
  root.text("state_dir", [&](const std::string& path) { config.state_dir = root.resolve(path); });
  root.number("threads", config.threads, 1, 256);
  root.duration("drain_timeout", config.drain_timeout);
  root.table("database").secret("url", "WEIR_DATABASE_URL", [&](const std::string& url) {
    store::validate_url(url);
    config.database_url = url;
  });
  root.table("network").text("ca_bundle", [&](const std::string& path) {
    config.network.ca_bundle = root.resolve(path);
    const net::Network loadable{config.network};
  });
}

void read_retention(ConfigTable& table, model::Retention& retention) {
  const auto read = [&](const char* key, model::Retention::Age& age) {
    table.text(key, [&](const std::string& text) { age = operations::parse_age(text); });
  };
  read("archive", retention.archive);
  read("jobs", retention.jobs);
  read("alerts", retention.alerts);
  read("personal_data", retention.personal_data);
  read("findings", retention.findings);
  read("dead_letters", retention.dead_letters);
}

/// Only an installed weir takes it, so that a build never runs on the system's data by accident.
fs::path system_config() {
  fs::path file = "/etc/weir/weir.toml";
  std::error_code unknown;
  const fs::path folder = fs::read_symlink("/proc/self/exe", unknown).parent_path();
  if ((folder != "/usr/bin" && folder != "/usr/local/bin") || !fs::exists(file, unknown)) return {};
  if (access(file.c_str(), R_OK) == 0) return file;
  std::cerr << fmt::format("weir: this user cannot read {}, so it is not used; for the system's weir, use sudo\n",
                           file.string());
  return {};
}

void add_extra(const ConfigOverrides& extra, Config& config) {
  const char* option = "--watch";
  try {
    for (const std::string& domain : extra.domains) {
      config.watch_origins.try_emplace("domains", option);
      config.rules.domains.push_back(watch::parse_item(domain, watch::TreeDefault::all_names));
    }
    option = "--brand";
    for (const std::string& brand : extra.brands) {
      config.watch_origins.try_emplace("brands", option);
      config.rules.brands.push_back({.spellings = {watch::parse_brand(brand)}});
    }
  } catch (const watch::InvalidItem& error) {
    throw UsageError{fmt::format("{}: {}", option, error.what())};
  }
}

}  // namespace

operations::Scope scope_of(const Config& config) {
  return {{.rules = config.rules,
           .archive = config.ct && config.ct->archive,
           .services = config.services,
           .idle_services = config.idle_services},
          config.file};
}

std::string version() { return WEIR_VERSION; }

Config load_config(fs::path file, const ConfigOverrides& extra) {
  if (file.empty()) file = from_environment("WEIR_CONFIG").value_or("");
  if (file.empty()) file = system_config();
  Config config{.file = file,
                .state_dir = default_state_dir(),
                .network = {.proxy = proxy_from_environment()},
                .threads = std::clamp(std::thread::hardware_concurrency(), 1U, 4U)};
  const toml::table document = file.empty() ? toml::table{} : parse_file(file);
  ConfigTable root{&document, "", file};
  read_daemon(root, config);
  read_servers(root, config);
  read_retention(root.table("retention"), config.retention);
  ConfigTable& watched = root.table("watch");
  read_watch(watched, config);
  read_rules(watched, config);
  add_extra(extra, config);
  watch::add_brand_domains(config.rules);
  read_sources(root, extra, config);
  read_alerts(root, config);
  root.refuse_unknown_keys();
  return config;
}

}  // namespace weir::app
