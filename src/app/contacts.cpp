#include "weir/app/contacts.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "watch_state.hpp"
#include "weir/app/alert_services.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"
#include "weir/sources/ct/log_list.hpp"
#include "weir/sources/service.hpp"
#include "weir/store/connection.hpp"

namespace weir::app {

std::vector<Contact> list_contacts(const Config& config) {
  std::set<Contact> contacts;
  const auto add = [&](const std::string& address, const std::string& purpose) {
    const net::Url url = net::Url::parse(address);
    contacts.insert({url.host_header, purpose});
    if (const net::Url* proxy = config.network.proxy.proxy_for(url)) contacts.insert({proxy->host_header, "proxy"});
  };
  if (config.database_url) contacts.insert({store::describe_url(*config.database_url), "database"});
  for (const auto& service : config.services) {
    add(service->profile.base_url, service->name());
    if (service->directory()) contacts.insert({"the servers that it lists", service->name()});
  }
  for (const auto& [target, profile] : config.alerts) {
    if (!target.url.empty()) add(target.url, target.name);
  }
  if (!config.ct) return {contacts.begin(), contacts.end()};

  const lanes::CtSettings& ct = *config.ct;
  if (ct.log_list_is_url()) add(ct.log_list, "CT log list");
  try {
    const std::string list = model::read_file(ct.local_log_list(config.state_dir), sources::ct::max_log_list_size);
    for (const model::LogInfo& log : sources::ct::parse_log_list(list).logs) add(log.url, "CT log");
  } catch (const std::runtime_error&) {
    contacts.insert({"each host in the list", "CT log; named here once a run has fetched the list"});
  }
  return {contacts.begin(), contacts.end()};
}

std::string describe_watch(const Config& config) {
  std::vector items = config.rules.domains;
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  const auto trees = static_cast<std::size_t>(std::ranges::count(items, true, &watch::WatchItem::tree));
  std::vector<std::string> parts;
  if (config.ct || !items.empty()) {
    parts = {count_of(trees, "domain tree", "domain trees"),
             count_of(items.size() - trees, "exact name", "exact names")};
  }
  const auto add = [&](const auto& watched, const char* one, const char* many) {
    if (!watched.empty()) parts.push_back(count_of(watched.size(), one, many));
  };
  const sources::Interests& interests = config.interests;
  add(config.rules.brands, "brand", "brands");
  add(config.rules.patterns, "pattern", "patterns");
  add(interests.hosts, "host or network", "hosts and networks");
  add(interests.shodan_queries, "Shodan query", "Shodan queries");
  add(interests.companies, "company", "companies");
  add(interests.company_names, "company name", "company names");
  add(interests.apps, "app name", "app names");
  add(interests.app_developers, "app developer", "app developers");
  if (parts.empty()) return "watching nothing";
  const std::string last = parts.back();
  parts.pop_back();
  return fmt::format("watching {}{}{}{}", fmt::join(parts, ", "), parts.empty() ? "" : " and ", last,
                     config.ct && config.ct->archive ? "; archiving every certificate" : "");
}

std::vector<std::string> describe_disclosures(const Config& config) {
  std::vector<std::string> lines;
  if (config.ct) {
    lines.push_back(
        fmt::format(R"(CT logs and their list get the User-Agent "{}"; nothing that you watch is sent to {})",
                    config.ct->user_agent, config.services.empty() && config.alerts.empty() ? "anyone" : "them"));
  }
  for (const auto& service : config.services) {
    const sources::Profile& profile = service->profile;
    lines.push_back(fmt::format("{} ({}) is sent {}", profile.name, net::Url::parse(profile.base_url).host_header,
                                profile.discloses));
  }
  for (const auto& [target, profile] : config.alerts) {
    const bool has_default_secret = target.kind == alerts::Kind::webhook && target.secret.empty();
    lines.push_back(fmt::format(
        "{} ({}) is sent the findings that score {} or more{}{}", target.name,
        target.url.empty() ? target.path.string() : net::Url::parse(target.url).host_header, target.min_score,
        target.digest_score < target.min_score ? fmt::format(", and a digest of those from {}", target.digest_score)
                                               : "",
        has_default_secret ? ", signed with the secret in " + default_secret_file(config).string() : ""));
  }
  return lines;
}

std::vector<std::string> list_warnings(const Config& config) {
  std::vector<std::string> lines;
  for (const auto& service : config.services) {
    for (const std::string& warning : service->warnings()) lines.push_back(service->name() + ": " + warning);
  }
  if (!config.rules.brands.empty() && config.rules.domains.empty()) {
    lines.emplace_back(
        "watch: no domain is watched, so a brand's own domains will count as lookalikes; add them under domains, or "
        "with --watch");
  }
  if (!config.http.listen.is_loopback() && !config.http.tls) {
    lines.emplace_back(
        "http: other machines can reach it without TLS, so the token travels in the clear; set "
        "tls_certificate_file and tls_key_file, or put a proxy in front");
  }
  if (config.watch_origins.empty() && !(config.ct && config.ct->archive) && !config.certstream) {
    lines.emplace_back("watch: nothing is watched, so nothing will be found; add domains or more under [watch]");
  }
  if (config.alerts.empty())
    lines.emplace_back(
        "alerts: there is no alert target, so nobody is told of findings or outages; add an [[alerts]] table");
  if (auto warning = find_removal_warning(config)) lines.push_back(std::move(*warning));
  return lines;
}

}  // namespace weir::app
