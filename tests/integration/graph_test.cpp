#include "weir/store/graph.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/graph_writers.hpp"
#include "support/service_deployment.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class EntityGraph : public ServiceDeployment {
 protected:
  sim::Log& log = sim.add_log("log", LogProtocol::tiled);
  sim::Issuance shop{.number = 7, .common_name = "shop.example.com", .names = {"shop.example.com"}};
};

TEST_F(EntityGraph, AHitIsFollowedThroughEveryServiceWithinBounds) {
  serve("domains = ['.example.com']", {{"ct", ""}, {"shodan", ""}, {"virustotal", ""}, {"rdap", ""}});
  log.add(shop, true);
  services.shodan.put_name("shop.example.com", "198.51.100.7");
  services.virustotal.put("shop.example.com", 6);
  services.virustotal.set_related(10'000);
  services.rdap.put("example.com", "2001-02-03", "Example Registrar");
  poll();
  EXPECT_EQ(services.virustotal.count(), 5);
  EXPECT_THAT(take_findings(), testing::Contains(testing::StartsWith("reputation shop.example.com 85: 6 of")));
  EXPECT_THAT(edges("registered_through"), ElementsAre("example.com Example Registrar"));
  EXPECT_THAT(edges("runs"), ElementsAre("198.51.100.7 198.51.100.7:443/tcp"));
  EXPECT_THAT(db.column("SELECT evidence FROM weir.edges WHERE relation = 'covers'"),
              ElementsAre(testing::EndsWith("/log #0")));
  EXPECT_EQ(rows("edges JOIN weir.responses ON response = sha256(body) WHERE relation = 'runs'"), 1);
}

TEST_F(EntityGraph, ACertificateFromCrtShAndFromALogIsOneFinding) {
  const std::string der = shop.certificate();
  const model::Certificate described = model::TbsCertificate::of_certificate(der).describe({});
  services.crtsh.put(
      {.names = shop.names, .issuer = described.issuer, .serial_hex = "00" + model::to_hex(described.serial)});
  services.crtsh.put({.names = {"old.example.com"}, .issuer = described.issuer, .serial_hex = "0a"});
  serve("domains = ['.example.com', 'www.example.com']", {{"ct", ""}, {"crtsh", ""}});
  log.add({.number = 8, .common_name = "other.test"}, true);
  poll();
  EXPECT_EQ(rows("findings"), 2);
  EXPECT_EQ(rows("certificates"), 0);
  log.add(shop, false);
  poll();
  EXPECT_EQ(rows("findings"), 2);
  EXPECT_EQ(rows("findings JOIN weir.certificates ON key = encode(tbs_sha256, 'hex')"), 1);
  EXPECT_EQ(services.crtsh.count(), 1);
}

TEST_F(EntityGraph, CrtShsLongestAnswerIsCalledIncomplete) {
  services.crtsh.script("", {.body = R"([{"id": 1, "name_value": "example.com", "result_count": 10000}])"});
  serve("domains = ['.example.com']", {{"crtsh", ""}});
  poll();
  EXPECT_THAT(weir({"status"}).out, HasSubstr("stops at 10,000 rows"));
}

TEST_F(EntityGraph, AForgedEntryLeavesNothingInIt) {
  serve("domains = ['.example.com']", {{"ct", ""}});
  log.grow(600);
  log.behave({.tamper_times = 1, .tamper_index = 300});
  poll();
  EXPECT_EQ(rows("entities WHERE key LIKE 'forged%'"), 0);
  EXPECT_EQ(db.column("SELECT key FROM weir.entities WHERE type = 'certificate'"), log.watched());
}

TEST_F(EntityGraph, TheCommandStopsAtHubsAndKeepsTextHarmless) {
  serve("", {});
  model::Graph graph;
  for (int i = 0; i < 30; ++i)
    graph.link({"domain", fmt::format("n{}.example", i)}, "resolves_to", {"ip", "192.0.2.1"});
  graph.link({"domain", "n0.example"}, "registered_through", {"registrar", "a\"];\x1b[2J"});
  db.transact([&](store::Transaction& transaction) {
    store::write_graph(transaction, std::array{store::Claim{.graph = &graph, .source = "test"}});
  });
  EXPECT_THAT(weir({"graph", "N0.Example."}).out,
              AllOf(HasSubstr("(hub, not followed)"), Not(HasSubstr("n1.")), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(weir({"graph", "n0.example", "--format", "dot"}).out, HasSubstr(R"(-> "registrar a\"];)"));
  EXPECT_EQ(json::parse(weir({"graph", "n0.example", "--hub", "30", "--json"}).out)["edges"].size(), 31);
  EXPECT_EQ(json::parse(weir({"graph", "192.0.2.1", "--limit", "5", "--json"}).out)["truncated"], true);
  EXPECT_EQ(weir({"graph", "nonesuch.example"}).status, 1);
}

TEST_F(EntityGraph, WritersOnTheSameKeysNeverDeadlock) {
  write_overlapping_graphs(db.endpoint(), {.batches = 25, .hosts_in_a_batch = 40, .hosts = 50});
  EXPECT_EQ(rows("entities"), 150);
  EXPECT_EQ(rows("edges"), 100);
}

}  // namespace
}  // namespace weir::test
