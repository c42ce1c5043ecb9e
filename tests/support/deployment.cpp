#include "support/deployment.hpp"

#include <sstream>

#include <fmt/format.h>

#include "support/event_loop.hpp"
#include "weir/net/http_client.hpp"

namespace weir::test {

sim::Log& Deployment::add_log(LogProtocol protocol, std::uint64_t entries, const sim::Behaviour& behaviour) {
  sim::Log& log = sim.add_log(fmt::format("log{}", logs_), protocol, {.first_issuance = logs_ * 150ULL});
  ++logs_;
  log.grow(entries);
  log.behave(behaviour);
  if (config_.empty()) configure({});
  return log;
}

std::string Deployment::format_storage_settings(const std::string& state_dir) const {
  const bool needs_url = state_dir == default_state_dir && db.is_shared();
  return fmt::format("state_dir = '{}'\n{}\n", state_dir,
                     needs_url ? fmt::format("database.url = \"{}\"", db.url()) : "");
}

void Deployment::configure(const test::Setup& setup) {
  const std::string bundle = sim.ca_bundle().empty() ? ""
                                                     : fmt::format("network.ca_bundle = '{}'",
                                                                   scratch.write("ca.pem", sim.ca_bundle()).string());
  config_ =
      scratch.write(setup.state_dir + ".toml", fmt::format(R"(
{}http.listen = "127.0.0.1:0"
watch.domains = {}
{}
{}
[sources.ct]
log_list = "{}/log_list.json"
start = "{}"
poll_interval = "200ms"
{}
)",
                                                           format_storage_settings(setup.state_dir), setup.domains,
                                                           bundle, setup.top, sim.url(), setup.start, setup.ct));
}

std::vector<std::string> Deployment::command(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {built("weir"), "--config", config_});
  return arguments;
}

Finished Deployment::once(const std::string& patience) const { return weir({"run", "--once", "--patience", patience}); }

std::int64_t Deployment::coverage(const sim::Log& log, const std::string& column) {
  return db.number(fmt::format("SELECT {} FROM weir.coverage WHERE log_id = '{}'", column, log.id()));
}

bool Deployment::verifies(const sim::Log& log) {
  return eventually([&] { return std::cmp_equal(coverage(log, "verified_size"), log.size()); });
}

void Deployment::expect_issuances(const std::set<std::string>& hashes) {
  EXPECT_EQ(db.column("SELECT encode(tbs_sha256, 'hex') FROM weir.certificates"), hashes);
  EXPECT_EQ(db.column("SELECT key FROM weir.findings WHERE kind = 'certificate'"), hashes);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.findings WHERE kind = 'certificate'"), std::ssize(hashes));
}

std::string protocol_name(const testing::TestParamInfo<LogProtocol>& info) {
  return info.param == LogProtocol::tiled ? "tiled" : "rfc6962";
}

std::string logged_url(const Process& daemon, const std::string& what) {
  EXPECT_TRUE(daemon.eventually_logs(what + " at "));
  const std::string log = daemon.err();
  const std::size_t begin = log.find(what + " at ") + what.size() + 4;
  return log.substr(begin, log.find('/', log.find("//", begin) + 2) - begin);
}

net::Response http_get(const Process& daemon, const std::string& path, net::Request request) {
  EventLoop loop;
  static net::Network network{{}};
  net::HttpClient client{network, loop.executor()};
  request.url = logged_url(daemon, "metrics are") + path;
  request.timeout = std::chrono::seconds{30};
  return loop.finish(client.get(std::move(request)));
}

double metric(const Process& daemon, const std::string& prefix, const std::string& label) {
  std::istringstream lines{http_get(daemon, "/metrics").body};
  double sum = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(prefix) && line.contains(label)) sum += std::stod(line.substr(line.rfind(' ')));
  }
  return sum;
}

}  // namespace weir::test
