#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "weir/lanes/page_tap.hpp"
#include "weir/net/network.hpp"
#include "weir/net/server_settings.hpp"

namespace weir::web {

struct CertstreamSettings {
  net::ServerSettings server;
  /// For fetching the issuers of tiled logs.
  std::string user_agent;
  /// How far behind a stream's clients may fall. One poll of all logs can bring 200 MB to /full-stream at once.
  std::size_t max_backlog_bytes = 256'000'000;
  /// CaliDog's Go client hangs up after 15 s without data. A busy stream has none, since some clients choke on them.
  std::chrono::milliseconds heartbeat_after = std::chrono::seconds{10};
};

struct StreamCounts {
  std::string name;
  std::uint64_t clients = 0;
  std::uint64_t messages = 0;
  /// Summed over the clients.
  std::uint64_t missed = 0;
};

/// A certstream server for the pages that it is offered. All of its work is on a thread of its own, and what that
/// cannot keep up with is skipped and counted. Safe to use from any thread.
class Certstream final : public lanes::PageTap {
 public:
  /// Listens at once, or throws `net::Error`. The network must outlive it.
  Certstream(const CertstreamSettings& settings, net::Network& network);
  ~Certstream() override;

  [[nodiscard]] bool listening() const override;
  void offer(const model::LogInfo& log, std::uint64_t first_index, sources::ct::Leaves leaves) override;

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::vector<StreamCounts> counts() const;
  [[nodiscard]] std::uint64_t entries_skipped() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::web
