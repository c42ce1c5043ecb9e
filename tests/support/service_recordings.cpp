#include "support/service_recordings.hpp"

#include "support/scratch.hpp"

namespace weir::test {
namespace {

using model::Reply;

std::vector<RecordedCase> list_shodan_cases() {
  const auto ask = [](const char* kind, const char* subject) { return model::Question{"shodan", kind, subject}; };
  return {
      {"shodan/host_bigint_cert_serial.200.json",
       ask("host", "104.25.89.97"),
       {{"ip", 1}, {"service", 2}, {"certificate", 1}}},
      {"shodan/host_1.1.1.1_16_services.200.json",
       ask("host", "1.1.1.1"),
       {{"ip", 1}, {"service", 16}, {"certificate", 1}}},
      {"shodan/search_ip_1.1.1.1.200.json",
       ask("search", "ip:1.1.1.1"),
       {{"service", 12}, {"certificate", 1}},
       R"("total":12)"},
      {.file = "shodan/search_lone_surrogates_mixed_cvss.200.json",
       .question = ask("search", "nginx"),
       .entities = {{"ip", 3}, {"service", 3}, {"cve", 21}, {"certificate", 1}},
       .says = "18415204",
       .more = true},
      {.file = "shodan/dns_resolve.200.json",
       .question = ask("resolve", "google.com"),
       .entities = {{"ip", 1}},
       .says = "172.217.6.78",
       .follow_ups = 1},
      {"shodan/dns_domain_cnn.200.json", ask("subdomains", "cnn.com"), {{"ip", 161}}},
      {"shodan/api_info.200.json", ask("account", ""), {}, R"("query_credits":199998)"},
      {"shodan/internetdb_no_vulns.200.json", {"internetdb", "host", "1.1.1.1"}, {{"service", 6}, {"cve", 0}}},
      {"shodan/internetdb_with_vulns.200.json",
       {"internetdb", "host", "120.78.59.202"},
       {{"service", 6}, {"cve", 134}}},
      {"shodan/error_no_information.404.json", ask("host", "192.0.2.1"), {{"ip", 0}}, R"("known":false)"},
      {"shodan/error_bad_key.401.txt", ask("host", "192.0.2.1"), {}, "401", Reply::bad_credentials},
      {"shodan/error_search_timeout.500.json", ask("search", "a\""), {}, "500", Reply::outage},
  };
}

std::vector<RecordedCase> list_virustotal_cases() {
  const auto ask = [](const char* kind, const char* subject) { return model::Question{"virustotal", kind, subject}; };
  return {
      {.file = "virustotal/domain_google.200.json",
       .question = ask("domain", "google.com"),
       .entities = {{"domain", 1}, {"ip", 10}},
       .follow_ups = 2},
      {"virustotal/ip_8.8.8.8.200.json", ask("ip", "8.8.8.8"), {{"ip", 1}}, R"("asn":15169)"},
      {"virustotal/url_google.200.json", ask("url", "http://www.google.com"), {{"url", 1}, {"domain", 2}}},
      {.file = "virustotal/file_59_detections.200.json",
       .question = ask("file", "99017f6eebbac24f351415dd410d522d"),
       .entities = {{"file", 1}},
       .says = R"(52d3df0ed60c46f336c131bf2ca454f73bafdc4b04dfa2aea80746f5ba9e6d1c","malicious":59)",
       .findings = 1},
      {.file = "virustotal/domain_resolutions_first_page.200.json",
       .question = ask("resolutions", "gist.github.com"),
       .entities = {{"ip", 10}},
       .more = true},
      {.file = "virustotal/domain_resolutions_no_cursor.200.json",
       .question = ask("resolutions", "one.one.one.one"),
       .entities = {{"ip", 2}},
       .follow_ups = 1},
      {.file = "virustotal/ip_resolutions_first_page.200.json",
       .question = ask("resolutions", "1.1.1.1"),
       .entities = {{"ip", 1}},
       .more = true},
      {"virustotal/relationship_empty_no_meta.200.json",
       ask("subdomains", "github.com"),
       {{"domain", 0}},
       R"("subdomains":[])"},
      {"virustotal/error_invalid_domain.400.json", ask("domain", "xpressco.za"), {}, "400", Reply::bad_input},
      {"virustotal/error_wrong_key_echoed.401.json", ask("file", "0"), {}, "WrongCredentials", Reply::bad_credentials},
      {"virustotal/error_not_found.404.json", ask("file", "0"), {{"file", 0}}, R"("known":false)"},
      {"virustotal/error_quota.429.json", ask("file", "0"), {}, "QuotaExceeded", Reply::quota_spent},
  };
}

std::vector<RecordedCase> list_ares_cases() {
  const auto ask = [](const char* kind, const char* subject) { return model::Question{"ares", kind, subject}; };
  const auto subject = [&](const char* file, const char* id, const char* says) {
    return RecordedCase{.file = file,
                        .question = ask("company", id),
                        .entities = {{"company", 1}, {"address", 1}},
                        .says = says,
                        .follow_ups = 1};
  };
  return {
      subject("ares/subject_26185610.200.json", "26185610", R"("status":"active","insolvency_record":false)"),
      subject("ares/subject_45193258.200.json", "45193258", R"("insolvency_record":true)"),
      subject("ares/subject_00123562_fails_checksum.200.json", "00123562", "in liquidation"),
      {"ares/vr_27435148_sro_owned_by_26185610.200.json",
       ask("register", "27435148"),
       {{"person", 6}, {"company", 2}},
       R"("key":"26185610")"},
      {"ares/vr_26185610_joint_stock.200.json", ask("register", "26185610"), {{"person", 15}}},
      {.file = "ares/search_by_address_5_of_36.200.json",
       .question = ask("name", "a"),
       .entities = {{"company", 5}},
       .says = R"("total":36)",
       .more = true},
      {"ares/error_too_many_results.400.json", ask("name", "s.r.o."), {}, "write more of it", Reply::bad_input},
      {.file = "ares/notifications_batch_list.200.json", .question = ask("feed", "vr"), .follow_ups = 2},
      {.file = "ares/notifications_batch_671.200.json", .question = ask("batch", "671"), .follow_ups = 2},
  };
}

std::vector<RecordedCase> list_other_cases() {
  const model::Question albums{"itunes", "albums", "a"};
  const auto domain = [](const char* name) { return model::Question{"rdap", "domain", name}; };
  return {
      {"itunes/lookup_album_by_upc.200.json", albums, {}, R"(["Untrue"])"},
      {"itunes/lookup_album_with_songs.200.json", albums, {}, R"(["Nightmare·Escape The ERA - EP"])"},
      {"itunes/lookup_artist.200.json", albums, {}, "[]"},
      {"itunes/lookup_no_results.200.json", albums, {}, "[]"},
      {"itunes/search_all_limit2.200.json", albums, {}, "[]"},
      {"itunes/lookup_software_slack.200.json", {"itunes", "apps", "us Slack"}, {{"app", 1}, {"developer", 1}}},
      {"itunes/search_software_slack.200.json", {"itunes", "apps", "us Slack"}, {{"app", 2}}},
      {"itunes/search_software_lookalikes.200.json", {"itunes", "apps", "us Doodle Jump"}, {{"app", 5}}},
      {"rdap/bootstrap_dns.200.json", {"rdap", "servers", ""}, {}, R"("com":"https://rdap.verisign.com/com/v1/")"},
      {"rdap/domain_com_registry.200.json", domain("google.com"), {{"registrar", 1}}, "1997-09-15T04:00:00Z"},
      {"rdap/domain_com_registrar.200.json", domain("google.com"), {{"registrar", 1}}, "1997-09-15T07:00:00Z"},
      {"rdap/domain_cz.200.json", domain("example.cz"), {{"registrar", 1}}, "2004-08-30T22:55:00Z"},
      {"rdap/domain_no_without_status_or_expiry.200.json",
       domain("norway.no"),
       {},
       R"(2017-01-24T12:09:23Z","expires_at":null,"registrar":"Domeneshop AS")"},
      {"rdap/domain_org_dates_without_zone.200.json",
       domain("bitcoin.org"),
       {{"registrar", 1}},
       "2008-08-18T13:19:55Z"},
      {"rdap/error_not_implemented.501.json", domain("example.com"), {}, "501", Reply::bad_input},
      {"rdap/crtsh_identity_search.200.json", {"crtsh", "certificates", ".crt.sh"}, {{"past certificate", 12}}},
  };
}

}  // namespace

net::Response RecordedCase::read_response() const {
  const std::filesystem::path path = recordings() / "services" / file;
  return {.status = static_cast<unsigned>(std::stoul(path.stem().extension().string().substr(1))), .body = slurp(path)};
}

std::vector<RecordedCase> list_recorded_cases() {
  std::vector<RecordedCase> cases = list_shodan_cases();
  for (const auto list_cases : {list_virustotal_cases, list_ares_cases, list_other_cases})
    cases.append_range(list_cases());
  return cases;
}

}  // namespace weir::test
