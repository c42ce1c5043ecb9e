#include "sim/services/rdap.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/services/wire.hpp"
#include "weir/model/text.hpp"

namespace weir::sim {
namespace {

using net::Response;
using nlohmann::json;

constexpr const char* rdap_json = "application/rdap+json";

std::vector<std::string> tlds_of(std::string_view server) {
  if (server == "one") return {"com", "org"};
  if (server == "two") return {"net", "cz", "example", "test"};
  return {};
}

Response rdap_error(unsigned status, const char* title) {
  return json_reply(json{{"errorCode", status}, {"title", title}, {"description", json::array({title})}}, status,
                    rdap_json);
}

json listing(const std::string& base, std::string_view server) {
  return json::array({tlds_of(server), json::array({fmt::format("{}/{}/", base, server)})});
}

Response bootstrap(const std::string& base) {
  // Under another name, a client takes the same listener for a second server.
  constexpr std::string_view plain = "http://127.0.0.1";
  const std::string second = base.starts_with(plain) ? "http://localhost" + base.substr(plain.size()) : base;
  return json_reply(json{{"version", "1.0"},
                         {"publication", "2027-01-01T00:00:00Z"},
                         {"services", json::array({listing(base, "one"), listing(second, "two")})}});
}

json event(const char* action, const std::string& date) { return {{"eventAction", action}, {"eventDate", date}}; }

json registrar_entity(const std::string& name) {
  const json card = json::array(
      {json::array({"version", json::object(), "text", "4.0"}), json::array({"fn", json::object(), "text", name})});
  return {{"objectClassName", "entity"},
          {"handle", std::to_string(stable_number(name) % 10'000)},
          {"roles", json::array({"registrar"})},
          {"vcardArray", json::array({"vcard", card})}};
}

}  // namespace

void Rdap::put(const std::string& domain, const std::string& registered_iso_date, const std::string& registrar) {
  const auto held = lock();
  domains_[model::to_lower_ascii(domain)] = Registration{
      .date = registered_iso_date + (registered_iso_date.size() == 10 ? "T00:00:00Z" : ""), .registrar = registrar};
}

void Rdap::remove(const std::string& domain) {
  const auto held = lock();
  domains_[model::to_lower_ascii(domain)].reset();
}

std::optional<Rdap::Registration> Rdap::find(const std::string& domain) const {
  if (domains_.contains(domain)) return domains_.at(domain);
  const auto day =
      std::chrono::sys_days{std::chrono::year{2005} / 1 / 1} + std::chrono::days{stable_number(domain) % 5000};
  return Registration{.date = format_time(day, "%FT%TZ"), .registrar = "Example Registrar"};
}

Response Rdap::too_fast() const { return rdap_error(429, "Too Many Requests"); }

std::string Rdap::server_of(const Call& call) const {
  std::string_view rest = call.below("/").value_or("");
  return std::string{model::take_until(rest, '/')};
}

Response Rdap::answer(const Call& call) const {
  if (call.is("GET", "/dns.json")) return bootstrap(call.base);
  const std::string server = server_of(call);
  const auto tlds = tlds_of(server);
  const auto asked = call.below('/' + server + "/domain/");
  if (tlds.empty() || !asked) return html_page(404, "Not Found");
  const std::string domain = model::to_lower_ascii(*asked);
  if (!is_domain(domain)) return rdap_error(400, "Bad Request");
  const auto found = find(domain);
  // A registry knows nothing of another's domains, and says so in the same way.
  if (!found || !std::ranges::contains(tlds, domain.substr(domain.rfind('.') + 1))) return rdap_error(404, "Not Found");
  const json events =
      json::array({event("registration", found->date), event("expiration", "2036-01-01T00:00:00Z"),
                   event("last update of RDAP database", format_time(volatile_time(call.number), "%FT%TZ"))});
  return json_reply(json{{"objectClassName", "domain"},
                         {"rdapConformance", json::array({"rdap_level_0"})},
                         {"handle", fmt::format("D{}-SIM", stable_number(domain))},
                         {"ldhName", domain},
                         {"status", json::array({"active"})},
                         {"events", events},
                         {"entities", json::array({registrar_entity(found->registrar)})}},
                    200, rdap_json);
}

}  // namespace weir::sim
