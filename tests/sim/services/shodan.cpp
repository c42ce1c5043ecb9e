#include "sim/services/shodan.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/banners.hpp"
#include "sim/services/wire.hpp"
#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using net::Response;
using nlohmann::json;

constexpr std::uint64_t page_size = 100;
constexpr const char* content_type = "application/json; charset=UTF-8";

Response reply(const json& value) { return json_reply(value, 200, content_type); }
Response refuse(unsigned status, const char* text) { return json_reply(json{{"error", text}}, status, content_type); }
Response verbatim(std::string body, const char* type = content_type) {
  return {.headers = {{"Content-Type", type}}, .body = std::move(body)};
}

std::uint64_t page_of(const Call& call) { return model::parse_unsigned(call.parameter("page")).value_or(1); }

struct Network {
  std::string bytes;
  std::uint64_t bits = 0;

  [[nodiscard]] bool holds(const std::string& ip) const {
    const std::string other = address_bytes(ip);
    if (other.size() != bytes.size()) return false;
    for (std::uint64_t bit = 0; bit < bits; ++bit) {
      if ((static_cast<unsigned char>(bytes[bit / 8] ^ other[bit / 8]) & (0x80U >> bit % 8)) != 0) return false;
    }
    return true;
  }
};

/// Those that the query's net: and ip: filters name, or nothing if one is malformed.
std::optional<std::vector<Network>> networks_in(std::string_view query) {
  std::vector<Network> networks;
  for (const std::string& word : split(query, " ")) {
    std::string_view values = word;
    if (!word.starts_with("net:") && !word.starts_with("ip:")) continue;
    model::take_until(values, ':');
    for (const std::string& value : split(values, ",\"")) {
      std::string_view length = value;
      const std::string bytes = address_bytes(model::take_until(length, '/'));
      const auto bits = length.empty() ? bytes.size() * 8 : model::parse_unsigned(length).value_or(UINT64_MAX);
      if (bytes.empty() || bits > bytes.size() * 8) return std::nullopt;
      networks.push_back({.bytes = bytes, .bits = bits});
    }
  }
  return networks;
}

}  // namespace

void Shodan::put(const std::string& ip, std::vector<Port> ports) {
  if (address_bytes(ip).empty()) throw std::invalid_argument{"not an address: " + ip};
  const auto held = lock();
  hosts_[canonical_address(ip)] = std::move(ports);
}

void Shodan::remove(const std::string& ip) {
  const auto held = lock();
  hosts_.erase(canonical_address(ip));
}

void Shodan::put_name(const std::string& host_name, const std::string& ip) {
  const auto held = lock();
  names_[model::to_lower_ascii(host_name)] = canonical_address(ip);
}

std::optional<IndexedHost> Shodan::host(const std::string& ip) const {
  const auto held = lock();
  return find(canonical_address(ip));
}

std::optional<IndexedHost> Shodan::find(const std::string& ip) const {
  IndexedHost found{.ip = ip};
  if (hosts_.contains(ip))
    found.ports = hosts_.at(ip);
  else if (ip.starts_with("198.51.100."))
    found.ports.push_back({.number = 443, .product = "nginx"});
  else
    return std::nullopt;
  for (const auto& [name, address] : names_) {
    if (address == ip) found.names.push_back(name);
  }
  return found;
}

Response Shodan::too_fast() const {
  return refuse(429,
                "Request rate limit reached (1 request/ second). Please wait a second before trying again and slow "
                "down your API calls.");
}

Response Shodan::quota_spent() const {
  return refuse(401, "Insufficient query credits, please upgrade your API plan or wait for the monthly limit to reset");
}

std::optional<Response> Shodan::refuse_key(const Call& call) const {
  if (call.parameter("key") == api_key) return std::nullopt;
  return html_page(401, "Unauthorized");
}

bool Shodan::is_paid(const Call& call) const {
  if (!call.is("GET", "/shodan/host/search")) return call.below("/dns/domain/").has_value();
  const std::string query = call.parameter("query");
  return networks_in(query) && (query.contains(':') || (!query.empty() && page_of(call) > 1));
}

Response Shodan::answer(const Call& call) const {
  if (call.is("GET", "/shodan/host/search")) return search(call, false);
  if (call.is("GET", "/shodan/host/count")) return search(call, true);
  if (call.is("GET", "/dns/resolve")) return resolve(call);
  if (call.is("GET", "/api-info")) return account();
  if (const auto ip = call.below("/shodan/host/")) return look_up(call, canonical_address(*ip));
  if (const auto domain = call.below("/dns/domain/")) return records(call, model::to_lower_ascii(*domain));
  return html_page(404, "Not Found");
}

Response Shodan::look_up(const Call& call, const std::string& ip) const {
  if (ip.empty()) return refuse(404, "Invalid IP");
  const auto found = find(ip);
  if (!found) return refuse(404, "No information available for that IP.");
  return verbatim(host_text(*found, model::to_lower_ascii(call.parameter("minify")) == "true", call.number));
}

Response Shodan::search(const Call& call, bool count_only) const {
  const std::string query = call.parameter("query");
  if (model::trim(query).empty()) return refuse(400, "Empty search query");
  const auto networks = networks_in(query);
  const std::uint64_t page = page_of(call);
  if (!networks || page == 0) return refuse(400, "Invalid search query");
  std::vector<std::string> matches;
  std::uint64_t total = 0;
  for (const auto& entry : hosts_) {
    const auto holds = [&entry](const Network& network) { return network.holds(entry.first); };
    if (!networks->empty() && std::ranges::none_of(*networks, holds)) continue;
    for (const Port& port : entry.second) {
      if (!count_only && total / page_size == page - 1)
        matches.push_back(banner_text(*find(entry.first), port, call.number));
      ++total;
    }
  }
  return verbatim(fmt::format(R"({{"matches":[{}],"total":{}}})", fmt::join(matches, ","), total));
}

Response Shodan::resolve(const Call& call) const {
  json addresses;
  for (const std::string& asked : split(call.parameter("hostnames"), ",")) {
    const std::string name = model::to_lower_ascii(asked);
    const std::string address = names_.contains(name) ? names_.at(name) : invented_address(name);
    addresses[asked] = address.empty() || !is_domain(name) ? json{} : json(address);
  }
  return addresses.empty() ? refuse(400, "Missing hostnames") : reply(addresses);
}

Response Shodan::records(const Call& call, const std::string& domain) const {
  json data = json::array();
  json prefixes = json::array();
  const std::uint64_t page = page_of(call);
  std::uint64_t total = 0;
  for (const auto& [name, address] : names_) {
    if (address.empty() || !is_within(name, domain)) continue;
    if (total++ / page_size != page - 1) continue;
    const std::string prefix = name == domain ? "" : name.substr(0, name.size() - domain.size() - 1);
    if (!prefix.empty()) prefixes.push_back(prefix);
    data.push_back({{"subdomain", prefix},
                    {"type", address.contains(':') ? "AAAA" : "A"},
                    {"value", address},
                    {"last_seen", format_time(volatile_time(call.number), "%FT%T.000000+00:00")}});
  }
  if (total == 0) return refuse(404, "No information available for that domain.");
  return reply({{"domain", domain},
                {"tags", json::array()},
                {"subdomains", prefixes},
                {"data", data},
                {"more", (total - 1) / page_size >= page}});
}

Response Shodan::account() const {
  // The wire has no way to say "no limit".
  const std::uint64_t allowance = quota() == 0 ? 1'000'000 + spent() : quota();
  return reply({{"plan", "dev"},
                {"query_credits", allowance - spent()},
                {"scan_credits", 100},
                {"monitored_ips", nullptr},
                {"unlocked", true},
                {"unlocked_left", allowance - spent()},
                {"https", false},
                {"telnet", false},
                {"usage_limits", {{"query_credits", allowance}, {"scan_credits", 100}, {"monitored_ips", 16}}}});
}

Response InternetDb::too_fast() const { return json_reply(json{{"error", "Rate limit exceeded. Try later."}}, 429); }

Response InternetDb::answer(const Call& call) const {
  const std::string ip = canonical_address(call.below("/").value_or(""));
  if (ip.empty()) return json_reply(json{{"detail", "Not Found"}}, 404);
  const auto found = shodan_.host(ip);
  if (!found) return json_reply(json{{"detail", "No information available"}}, 404);
  return verbatim(summary_text(*found), "application/json");
}

}  // namespace weir::sim
