#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "weir/runtime/breaker.hpp"
#include "weir/runtime/meter.hpp"

namespace weir::sources {

/// The keys of [watch], each in its one spelling.
struct Interests {
  /// Only for a service that serves them, since they can be many. A leading dot is the whole tree.
  std::set<std::string> domains;
  std::set<std::string> hosts;
  std::set<std::string> shodan_queries;
  std::set<std::string> companies;
  std::set<std::string> company_names;
  std::set<std::string> apps;
  std::set<std::uint64_t> app_developers;
};

/// What every service has. An adapter gives the defaults, and the config changes them.
struct Profile {
  std::string name;
  /// Without a final slash.
  std::string base_url;
  /// Absent for a service that needs none, and empty until it is given. A secret.
  std::optional<std::string> api_key;
  std::string user_agent;
  runtime::Allowance allowance;
  runtime::BreakerPolicy breaker;
  /// Absent: each kind of call has its own.
  std::optional<runtime::Duration> timeout;
  /// Absent for a service that polls nothing.
  std::optional<runtime::Duration> poll_interval;
  std::size_t max_requests = 2;
  /// The keys of [watch] that need it.
  std::vector<std::string> serves;
  /// What it is told, for `weir check`.
  std::string discloses;
  /// What `weir lookup` can ask it.
  std::vector<std::string> kinds;
  /// Its calls may be redirected within one origin, which then count as one.
  bool redirects = false;
  /// It runs when there is no config file.
  bool by_default = false;
  /// A service whose jobs of these `kinds` it takes copies of while that one is down.
  std::string stands_in_for;
  /// Its jobs deliver their cursor, and its responses are not kept.
  bool outbound = false;
};

class Service;
using Services = std::vector<std::shared_ptr<const Service>>;

}  // namespace weir::sources
