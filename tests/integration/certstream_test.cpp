
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/log_endpoints.hpp"
#include "support/certstream_update.hpp"
#include "support/deployment.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

class Certstream : public EitherProtocol {
 protected:
  void SetUp() override {
    configure({.ct = "[certstream]\nlisten = '127.0.0.1:0'"});
    daemon = start();
    url = logged_url(*daemon, "certstream is");
    ASSERT_TRUE(verifies(log));
  }

  sim::Log& log = add_log(GetParam(), 2);
  sim::Log& other = add_log(GetParam(), 2);
  std::unique_ptr<Process> daemon;
  std::string url;
};

TEST_P(Certstream, EachStreamDescribesWhatWasSubmitted) {
  ASSERT_TRUE(verifies(other));
  StreamClient lite{url + "/"};
  StreamClient full{url + "/full-stream/"};
  StreamClient domains{url + "/domains-only"};
  const sim::Issuance issuance{
      .number = 9000, .common_name = "b.test", .names = {"*.A.test", "b.test"}, .authority = "\xff\"CA"};
  log.add(issuance, true);

  EXPECT_EQ(read_update(domains), json({"b.test", "*.a.test"}));
  json whole = read_update(full);
  EXPECT_EQ(whole["update_type"], "PrecertLogEntry");
  EXPECT_EQ(whole["cert_index"], 2);
  EXPECT_EQ(whole["leaf_cert"]["issuer"]["O"], "\uFFFD\"CA");
  EXPECT_EQ(whole["leaf_cert"]["as_der"], model::to_base64(issuance.precertificate()));
  ASSERT_EQ(whole["chain"].size(), 2);
  EXPECT_EQ(whole["chain"][1]["as_der"], model::to_base64(sim::issuer_chain()[1]));
  whole.erase("chain");
  whole["leaf_cert"].erase("as_der");
  EXPECT_EQ(read_update(lite), whole);
}

TEST_P(Certstream, ACertificateInSeveralLogsIsSentOnceAndItsPrecertificateToo) {
  ASSERT_TRUE(verifies(other));
  StreamClient client{url + "/"};
  const sim::Issuance issuance{.number = 9000, .names = {"twice.test"}};
  for (sim::Log* carrier : {&log, &other}) {
    for (const bool precertificate : {true, false}) carrier->add(issuance, precertificate);
    ASSERT_TRUE(verifies(*carrier));
  }
  other.add({.number = 9001, .names = {"last.test"}}, false);
  const std::set<json> types{read_update(client)["update_type"], read_update(client)["update_type"]};
  EXPECT_EQ(types, (std::set<json>{"PrecertLogEntry", "X509LogEntry"}));
  EXPECT_EQ(read_update(client)["leaf_cert"]["all_domains"], json({"last.test"}));
  EXPECT_EQ(metric(*daemon, "weir_certstream_clients"), 1);
  EXPECT_EQ(metric(*daemon, "weir_certstream_messages_total"), 3);
}

TEST_P(Certstream, WithNoClientThereIsOnlyTheExample) {
  log.grow(500);
  ASSERT_TRUE(verifies(log));
  EXPECT_EQ(metric(*daemon, "weir_certstream_messages_total"), 0);
  RawConnection example{url, "GET /example.json HTTP/1.0\r\n\r\n"};
  EXPECT_THAT(example.read_through("\r\n\r\n"), testing::HasSubstr("200"));
  EXPECT_EQ(json::parse(example.read_through("\n"))["data"]["leaf_cert"]["subject"]["CN"], "example.com");
}

INSTANTIATE_TEST_SUITE_P(, Certstream, both_protocols, protocol_name);

}  // namespace
}  // namespace weir::test
