#include "sim/services/demo.hpp"

#include <fmt/format.h>

#include "sim/services/wire.hpp"

namespace weir::sim {
namespace {

const char* const phishing_domain = "examp1ebank-login.test";

Person director_a() { return {"Director", "A", "1970-01-01"}; }

Company holding() { return {.ico = "99000016", .name = "Vzor Holding s.r.o.", .directors = {director_a()}}; }

Company bank() {
  return {.ico = "99000024",
          .name = "Example Bank s.r.o.",
          .directors = {director_a(), {"Director", "B", "1975-02-02"}},
          .owner_ico = holding().ico};
}

Company supplier(std::string name = "Vzor Supplies s.r.o.") {
  return {.ico = "99000032", .name = std::move(name), .directors = {{"Director", "C", "1980-03-03"}}};
}

std::vector<Port> web_server(const std::string& domain) {
  // The number is beyond any log's reach, so that this certificate is one that only a scan finds.
  const Issuance issuance{.number = 1ULL << 48U, .common_name = domain, .names = {domain, "www." + domain}};
  return {{.number = 80, .product = "nginx", .version = "1.24.0"},
          {.number = 443, .product = "nginx", .version = "1.24.0", .certificate_der = issuance.certificate()}};
}

void fill_hosts(Shodan& shodan, const std::string& domain) {
  shodan.put("192.0.2.10", web_server(domain));
  shodan.put("192.0.2.129", {{.number = 22, .product = "OpenSSH", .version = "9.6"}});
  shodan.put("192.0.2.130", {{.number = 25, .product = "Postfix smtpd"}});
  shodan.put("192.0.2.131", {{.number = 53}, {.number = 53, .transport = "udp"}});
  shodan.put_name(domain, "192.0.2.10");
  shodan.put_name("www." + domain, "192.0.2.10");
  shodan.put_name("mail." + domain, "192.0.2.130");
}

}  // namespace

void fill_demo(Services& services, const Population& population) {
  const std::string& domain = population.watched_domain;
  fill_hosts(services.shodan, domain);

  services.ares.put(holding());
  services.ares.put(bank());
  services.ares.put(supplier());

  services.itunes.put(
      {.id = 6'000'000'001, .title = "Example Bank", .developer_id = 123'456'789, .developer = bank().name});
  services.itunes.put_album("High Water", "The Examples");
  services.itunes.put_album("Low Water", "The Examples");
  services.itunes.put_album("Example Sessions", "Artist A");

  const std::string issuer = "C=ZZ, O=Simulated Trust, CN=S0";
  services.crtsh.put({.names = {domain, "www." + domain}, .issuer = issuer, .serial_hex = "0a01"});
  services.crtsh.put({.names = {"mail." + domain}, .issuer = issuer, .serial_hex = "0a02"});
  services.crtsh.put({.names = {"legacy." + domain, "*.legacy." + domain}, .issuer = issuer, .serial_hex = "0a03"});

  services.rdap.put(phishing_domain, format_time(today(), "%F"), "Example Registrar");

  services.shodan.limit({.calls = 1, .window = std::chrono::seconds{1}});
  services.virustotal.limit({.calls = 60, .window = std::chrono::minutes{1}, .quota = 500});
  if (population.is_watched(0)) services.virustotal.put(population.issuance(0).common_name, 7);
}

void change_demo(Services& services, const Population& population) {
  std::vector<Port> ports = web_server(population.watched_domain);
  ports.push_back({.number = 3389, .product = "Remote Desktop Protocol", .cves = {"CVE-2099-0001"}});
  services.shodan.put("192.0.2.10", std::move(ports));

  Company reshuffled = bank();
  reshuffled.directors.back() = {"Director", "D", "1985-04-04"};
  Company failed = supplier();
  failed.insolvent = true;
  const Company namesake{
      .ico = "99000041", .name = "Example Bank Invest s.r.o.", .directors = {{"Director", "E", "1990-05-05"}}};
  for (const Company& company : {reshuffled, failed, namesake}) services.ares.put(company);
  services.ares.publish_changes({reshuffled.ico, failed.ico, namesake.ico});

  services.itunes.put(
      {.id = 6'000'000'002, .title = "Example Bank Login", .developer_id = 987'654'321, .developer = "Developer X"});
}

void log_demo_suspects(Log& log, const Population& population) {
  constexpr std::uint64_t unused_number = 1ULL << 49U;
  log.add({.number = unused_number, .names = {phishing_domain, std::string{"www."} + phishing_domain}}, true);
  log.add({.number = unused_number + 1, .names = {"sso." + population.watched_domain}, .authority = "Stranger CA"},
          true);
}

void make_mischief(Services& services, Log& log, const Population& population) {
  const std::string markup = "<img src=x onerror=alert(1)><script>alert(2)</script>";
  services.shodan.put("192.0.2.129", {{.number = 22, .product = markup, .version = "\"><b>9.6</b>"}});
  services.ares.put(supplier(markup));
  log.add(
      {.number = 1ULL << 50U,
       .names = {"<img src=x onerror=alert(3)>." + population.watched_domain, "markup." + population.watched_domain},
       .authority = markup},
      false);
  log.add_der(markup);
}

std::string demo_config(const std::string& url, const std::string& top_keys) {
  return fmt::format(R"(state_dir = "state"
{1}
[watch]
domains = [".example.com"]
issuers = ["Simulated Trust"]
brands = ["Example Bank"]
hosts = ["192.0.2.10", "192.0.2.128/28"]
companies = ["99000024", "99000032"]
company_names = ["Example Bank"]
apps = ["Example Bank"]
app_developers = [123456789]

[sources.ct]
log_list = "{0}/log_list.json"
start = "beginning"
poll_interval = "1s"

[sources.shodan]
base_url = "{0}/shodan"
api_key_file = "api_key"
poll_interval = "20s"
monthly_quota = 200000

[sources.virustotal]
base_url = "{0}/virustotal/api/v3"
api_key_file = "api_key"
rate = "60/min"

[sources.ares]
base_url = "{0}/ares/ekonomicke-subjekty-v-be/rest"
poll_interval = "20s"

[sources.itunes]
base_url = "{0}/itunes"
poll_interval = "20s"

[sources.rdap]
base_url = "{0}/rdap/dns.json"

[sources.crtsh]
base_url = "{0}/crtsh"

[[alerts]]
kind = "jsonl"
path = "alerts.jsonl"
)",
                     url, top_keys);
}

}  // namespace weir::sim
