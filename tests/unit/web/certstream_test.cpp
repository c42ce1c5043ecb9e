#include "weir/web/certstream.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "sim/certificates.hpp"
#include "sim/log_endpoints.hpp"
#include "support/certstream_update.hpp"
#include "support/scratch.hpp"
#include "weir/sources/ct/rfc6962.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
namespace ct = sources::ct;

/// The server alone, with pages that the test offers.
class Streaming : public testing::Test {
 protected:
  void offer(std::uint64_t number, std::size_t name_count = 1) {
    const sim::Issuance issuance{.number = number,
                                 .names = std::vector<std::string>(name_count, std::string(200, 'a') + ".test")};
    ct::Leaves leaves;
    leaves.add_timestamped_entry(std::string(10, '\0') + sim::prefixed(3, issuance.certificate()) +
                                 sim::prefixed(2, ""));
    leaves.add_extra("not base64");
    server.offer({}, number, std::move(leaves));
  }

  net::Network network{{}};
  web::Certstream server{
      {.server = {.listen = {"127.0.0.1", 0}}, .max_backlog_bytes = 1'000'000, .heartbeat_after = 50ms}, network};
};

TEST_F(Streaming, AQuietStreamHasHeartbeatsAndAnswersPings) {
  EXPECT_FALSE(server.listening());
  {
    StreamClient client{server.url()};
    EXPECT_TRUE(server.listening());
    client.ping();
    while (client.pongs() == 0) EXPECT_EQ(json::parse(client.next())["message_type"], "heartbeat");
  }
  EXPECT_TRUE(eventually([&] { return !server.listening(); }));
}

TEST_F(Streaming, AStalledClientHoldsUpNoOtherAndWhatItMissesIsCounted) {
  StreamClient stalled{server.url() + "full-stream"};
  StreamClient quick{server.url() + "full-stream"};
  std::uint64_t offered = 0;
  for (; server.counts().at(1).missed < 10; ++offered) {
    offer(offered, 300);
    quick.ping();
    ASSERT_EQ(read_update(quick)["cert_index"], offered);
  }
  const std::uint64_t missed = server.counts().at(1).missed;
  std::uint64_t received = 1;
  while (read_update(stalled)["cert_index"] != offered - 1) ++received;
  EXPECT_EQ(received + missed, offered);
}

/// This server sends null for a part of a name that is absent, and more about each certificate in a chain.
void expect_agreement(const json& frame, const json& expected, const std::string& name) {
  const json ours = frame.flatten();
  const json theirs = expected.flatten();
  for (const auto& [field, value] : theirs.items()) {
    if (field != "/seen") {
      EXPECT_EQ(ours.value(field, json{}), value) << name << field;
    }
  }
  for (const auto& [field, value] : ours.items()) {
    const bool is_addition = value.is_null() || field.starts_with("/chain") || field == "/source/type";
    EXPECT_TRUE(is_addition || theirs.contains(field)) << name << field;
  }
}

TEST_F(Streaming, FramesAgreeWithTheRecordedOnes) {
  if (!std::filesystem::exists(recordings())) GTEST_SKIP() << "no recordings at " << recordings();
  StreamClient lite{server.url()};
  StreamClient full{server.url() + "full-stream"};
  StreamClient domains{server.url() + "domains-only"};
  const json entries = json::parse(slurp(recordings() / "ct/rfc6962/live-2026-05/live_ct.json"));
  ASSERT_EQ(entries.size(), 40);
  for (const json& entry : entries) {
    std::string page = json{{"entries", {entry}}}.dump();
    server.offer({.url = entry["log_url"], .description = entry["log_name"]}, entry["cert_index"],
                 ct::rfc6962::parse_entries(page, 1, ct::Extras::keep));
    const auto expected = [&](const char* stream) { return json::parse(entry[stream].get<std::string>())["data"]; };
    expect_agreement(read_update(lite), expected("expected_lite"), entry["name"]);
    expect_agreement(read_update(full), expected("expected_full"), entry["name"]);
    EXPECT_EQ(read_update(domains), expected("expected_domains_only"));
  }
}

}  // namespace
}  // namespace weir::test
