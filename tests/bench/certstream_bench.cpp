#include <future>
#include <thread>

#include <fmt/format.h>

#include "support/deployment.hpp"
#include "support/stream_client.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t entries_a_second = 3000;
constexpr std::uint64_t seconds = 60;

/// A quiet stream ends it, so that one that has lost messages does not wait for ever.
std::uint64_t count_messages(const std::unique_ptr<StreamClient>& client) {
  std::uint64_t received = 0;
  while (received < entries_a_second * seconds && !client->next().starts_with(R"({"message_type":"heartbeat")"))
    ++received;
  return received;
}

class Certstream : public Deployment {
 protected:
  Certstream() : Deployment{{.population = {.watched_every = 1000}}} {}

  /// Returns weir's share of a core while two logs grow, with no entry in common.
  double measure() {
    const double before = daemon->cpu_seconds();
    const auto began = std::chrono::steady_clock::now();
    for (std::uint64_t second = 1; second <= seconds; ++second) {
      for (sim::Log* log : logs) log->grow(entries_a_second / logs.size());
      std::this_thread::sleep_until(began + (second * 1s));
    }
    for (const sim::Log* log : logs) EXPECT_TRUE(verifies(*log));
    return (daemon->cpu_seconds() - before) / seconds;
  }

  std::array<sim::Log*, 2> logs{&sim.add_log("classic", LogProtocol::rfc6962),
                                &sim.add_log("tiled", LogProtocol::tiled, {.first_issuance = 1'000'000'000})};
  std::unique_ptr<Process> daemon;
};

TEST_F(Certstream, ThreeThousandEntriesASecond) {
  use_config(scratch.write("weir.toml", fmt::format(R"(
state_dir = "state"
http.listen = "127.0.0.1:0"
certstream.listen = "127.0.0.1:0"
watch.domains = [".example.com"]
sources.ct = {{ log_list = "{}/log_list.json", start = "beginning" }})",
                                                    sim.url())));
  daemon = start();
  const double idle = measure();

  std::vector<std::future<std::uint64_t>> clients;
  for (int i = 0; i < 21; ++i) {
    const std::string url = logged_url(*daemon, "certstream is") + (i == 0 ? "/full-stream" : "/domains-only");
    clients.push_back(std::async(std::launch::async, count_messages, std::make_unique<StreamClient>(url)));
  }
  const double busy = measure();
  for (auto& client : clients) EXPECT_EQ(client.get(), entries_a_second * seconds);
  fmt::print(
      "no client: {:.1f}% of a core; 20 on /domains-only and 1 on /full-stream: {:.1f}%, {:.1f} times that; {:.0f} "
      "MB\n",
      100 * idle, 100 * busy, busy / idle, daemon->peak_megabytes());
  EXPECT_LT(busy, 0.5);
}

}  // namespace
}  // namespace weir::test
