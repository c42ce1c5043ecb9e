#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "sim/simulator.hpp"
#include "support/postgres.hpp"
#include "support/process.hpp"
#include "weir/net/http.hpp"

namespace weir::test {

using model::LogProtocol;

/// A config with this state directory uses the fixture's database.
inline constexpr const char* default_state_dir = "state";

/// The parts of a config that tests vary, as TOML.
struct Setup {
  std::string state_dir = default_state_dir;
  std::string top;
  std::string domains = R"([".example.com"])";
  std::string start = "beginning";
  /// Goes on from the [sources.ct] table.
  std::string ct;
};

/// The real weir program, a simulator and a Postgres server.
class Deployment : public testing::Test {
 protected:
  explicit Deployment(const sim::SimulatorSettings& settings = {}, ServerMode server_mode = ServerMode::shared)
      : sim{settings}, db{scratch.path() / default_state_dir, server_mode} {}

  sim::Log& add_log(LogProtocol protocol, std::uint64_t entries, const sim::Behaviour& behaviour = {});
  /// Returns two lines of TOML: `state_dir`, and `database.url` if the config needs it to reach `db`.
  [[nodiscard]] std::string format_storage_settings(const std::string& state_dir = default_state_dir) const;
  /// Writes the config that the next command gets.
  void configure(const test::Setup& setup);
  void use_config(const std::filesystem::path& file) { config_ = file; }

  [[nodiscard]] std::vector<std::string> command(std::vector<std::string> arguments) const;
  [[nodiscard]] Finished weir(std::vector<std::string> arguments) const { return run(command(std::move(arguments))); }
  [[nodiscard]] Finished once(const std::string& patience = "60s") const;
  [[nodiscard]] std::unique_ptr<Process> start() const { return std::make_unique<Process>(command({"run"})); }

  /// Waits until the log is verified up to its present size.
  [[nodiscard]] bool verifies(const sim::Log& log);
  [[nodiscard]] std::int64_t coverage(const sim::Log& log, const std::string& column);
  /// The stored certificates, and the certificate findings, are exactly these.
  void expect_issuances(const std::set<std::string>& hashes);

  Scratch scratch;
  sim::Simulator sim;
  Postgres db;

 private:
  std::string config_;
  unsigned logs_ = 0;
};

/// For tests that hold in both protocols.
class EitherProtocol : public Deployment, public testing::WithParamInterface<LogProtocol> {};

inline const auto both_protocols = testing::Values(LogProtocol::rfc6962, LogProtocol::tiled);
[[nodiscard]] std::string protocol_name(const testing::TestParamInfo<LogProtocol>& info);

/// The scheme and address in the daemon's line "`what` at URL".
[[nodiscard]] std::string logged_url(const Process& daemon, const std::string& what);
/// A response from the daemon's own HTTP server.
[[nodiscard]] net::Response http_get(const Process& daemon, const std::string& path, net::Request request = {});
/// The sum of the series whose line starts with `prefix` and holds `label`.
[[nodiscard]] double metric(const Process& daemon, const std::string& prefix, const std::string& label = "");

}  // namespace weir::test
