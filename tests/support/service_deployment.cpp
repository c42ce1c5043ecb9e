#include "support/service_deployment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/store/jobs.hpp"

namespace weir::test {
namespace {

std::string table_for(const std::string& source, const std::string& keys, const std::string& url) {
  if (source == "ct")
    return fmt::format("log_list = '{}/log_list.json'\nstart = 'beginning'\npoll_interval = '200ms'\n{}", url, keys);
  const std::map<std::string, std::string> bases{
      {"virustotal", "/api/v3"}, {"ares", "/ekonomicke-subjekty-v-be/rest"}, {"rdap", "/dns.json"}};
  const auto lacks = [&](const char* key) { return !keys.contains(key); };
  std::string table =
      fmt::format("base_url = '{}/{}{}'\n", url, source, bases.contains(source) ? bases.at(source) : "");
  if (lacks("rate =")) table += "rate = '500/s'\n";
  if ((source == "shodan" || source == "virustotal") && lacks("api_key"))
    table += fmt::format("api_key = '{}'\n", sim::api_key);
  return table + keys;
}

}  // namespace

ServiceDeployment::ServiceDeployment(ServerMode server_mode) : Deployment{{}, server_mode} {
  for (const char* name : {"shodan", "internetdb", "virustotal", "ares", "itunes", "rdap", "crtsh"})
    services.find(name)->limit({});
}

void ServiceDeployment::serve(const std::string& watch, const std::map<std::string, std::string>& sources,
                              const std::string& more) {
  std::string text = format_storage_settings() + fmt::format("http.listen = '127.0.0.1:0'\n[watch]\n{}\n", watch);
  for (const auto& [source, keys] : sources)
    text += fmt::format("[sources.{}]\n{}\n", source, table_for(source, keys, sim.url()));
  use_config(scratch.write("services.toml", text + more));
}

void ServiceDeployment::poll() {
  db.execute("UPDATE weir.polls SET due_at = now() WHERE source <> 'crtsh'");
  const Finished result = once();
  EXPECT_EQ(result.status, 0) << result.err;
}

Strings ServiceDeployment::take_findings() {
  return db.column(
      "DELETE FROM weir.findings RETURNING format('%s %s %s: %s', kind, subject, score, array_to_string(reasons, '; "
      "'))");
}

Strings ServiceDeployment::edges(const std::string& relation) {
  return db.column(fmt::format(
      "SELECT from_key || ' ' || to_key FROM weir.edges WHERE relation = '{}' AND ended_at IS NULL", relation));
}

void ServiceDeployment::enqueue(const std::string& source, const std::string& kind,
                                const std::map<std::string, int>& subjects, bool paid) {
  std::vector<model::Job> jobs;
  jobs.reserve(subjects.size());
  for (const auto& [subject, score] : subjects) {
    jobs.push_back({.question = {.source = source, .kind = kind, .subject = subject},
                    .priority = score,
                    .paid = paid,
                    .fresh_for = std::chrono::days{1}});
  }
  db.transact([&](store::Transaction& transaction) { store::enqueue(transaction, jobs); });
}

std::size_t calls_over_limit(const sim::Service& service) {
  return static_cast<std::size_t>(std::ranges::count(service.visits(), true, &sim::Visit::over_limit));
}

}  // namespace weir::test
