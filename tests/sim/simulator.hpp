#pragma once

#include <memory>
#include <string>

#include "sim/log.hpp"
#include "sim/services/services.hpp"

namespace weir::sim {

struct SimulatorSettings {
  /// 0 for any free port. The address is always 127.0.0.1.
  std::uint16_t port = 0;
  bool tls = false;
  Population population;
};

/// weir's upstreams on loopback, served from a thread of its own:
///   /log_list.json                      the listed logs
///   /NAME/...                           a log
///   /control/NAME?FAULT=N&grow=N        changes a log's behaviour or size, and returns its ledger
///   /SERVICE/...                        one of the `Services`
///   /control/SERVICE?NAME=N             sets a service's fault or limit, and returns its counts
class Simulator {
 public:
  explicit Simulator(const SimulatorSettings& settings = {});
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator();

  Log& add_log(const std::string& name, model::LogProtocol protocol, Placement placement = {});
  /// Such as "usable" or "retired".
  void set_state(const Log& log, const std::string& state);
  /// The list's URL answers 503 while this is set.
  void set_list_down(bool down);
  [[nodiscard]] Services& services();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string log_list() const;
  /// Empty without TLS.
  [[nodiscard]] std::string ca_bundle() const;
  /// The issuances under the watched domain in all logs, as `Log::watched` gives them.
  [[nodiscard]] std::set<std::string> watched() const;

 private:
  class Site;
  std::unique_ptr<Site> site_;
};

}  // namespace weir::sim
