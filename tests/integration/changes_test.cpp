#include <fmt/format.h>

#include "support/service_deployment.hpp"

namespace weir::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

sim::Port web() { return {.number = 443, .product = "nginx", .version = "1.24"}; }

class HostChanges : public ServiceDeployment, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    serve(fmt::format("hosts = ['{}']", GetParam()), {{"shodan", ""}});
    services.shodan.put("192.0.2.10", {web(), {.number = 22}});
    poll();
  }
};

INSTANTIATE_TEST_SUITE_P(OfAHostAndOfANetwork, HostChanges, testing::Values("192.0.2.10", "192.0.2.0/24"));

TEST_P(HostChanges, TheBaselineAndVolatileFieldsAreQuietAndAChangeHasBeforeAndAfter) {
  poll();
  EXPECT_THAT(take_findings(), IsEmpty());
  sim::Port upgraded = web();
  upgraded.version = "1.26";
  services.shodan.put("192.0.2.10", {upgraded, {.number = 22}, {.number = 3389, .cves = {"CVE-2099-1"}}});
  poll();
  EXPECT_EQ(rows(R"(findings WHERE changes @> '[{"before": "nginx 1.24", "after": "nginx 1.26"}]')"), 1);
  EXPECT_THAT(
      take_findings(),
      ElementsAre(
          "host_change 192.0.2.10 85: new port: 3389/tcp; new vulnerability on 3389/tcp: CVE-2099-1 (CVSS 7.5); "
          "product on 443/tcp changed from nginx 1.24 to nginx 1.26"));
  EXPECT_THAT(edges("uses"), ElementsAre("192.0.2.10:443/tcp nginx 1.26"));
}

TEST_P(HostChanges, APortIsGoneOnlyAfterThreeCompletePolls) {
  services.shodan.put("192.0.2.10", {web()});
  poll();
  poll();
  services.shodan.script("", {.body = R"({"nonsense": 1})"}, 1);
  poll();
  services.shodan.script("", {.body = R"({"data": [{}], "matches": [{}], "total": 2})"}, 1);
  poll();
  EXPECT_THAT(take_findings(), IsEmpty());
  poll();
  EXPECT_THAT(take_findings(), ElementsAre("host_change 192.0.2.10 20: port gone: 22/tcp"));
  EXPECT_THAT(edges("runs"), ElementsAre("192.0.2.10 192.0.2.10:443/tcp"));
}

TEST_P(HostChanges, AHostThatLeavesTheIndexIsNoFindingAndOnlyALateReturnIs) {
  services.shodan.remove("192.0.2.10");
  for (int i = 0; i < 3; ++i) poll();
  services.shodan.put("192.0.2.10", {web(), {.number = 22}});
  poll();
  services.shodan.remove("192.0.2.10");
  db.execute("UPDATE weir.facts SET misses = 29");
  poll();
  EXPECT_THAT(take_findings(), IsEmpty());
  services.shodan.put("192.0.2.10", {{.number = 22}});
  poll();
  EXPECT_THAT(take_findings(), ElementsAre("host_change 192.0.2.10 70: new port: 22/tcp"));
}

class Changes : public ServiceDeployment {
 protected:
  void fill_network(int first, int hosts) {
    for (int i = first; i < first + hosts; ++i) services.shodan.put(fmt::format("2001:db8::{:x}", i), {web()});
  }

  sim::Company bank{.ico = "99000024", .name = "Example Bank s.r.o.", .directors = {{"Director", "A", "1970-01-01"}}};
};

TEST_F(Changes, ASearchIsPagedAndManyChangesAreOneFinding) {
  serve("hosts = ['2001:db8::/32']", {{"shodan", ""}});
  fill_network(1, 230);
  poll();
  EXPECT_EQ(services.shodan.count("search"), 3);
  EXPECT_EQ(edges("runs").size(), 230);
  fill_network(500, 30);
  poll();
  EXPECT_THAT(take_findings(),
              ElementsAre(AllOf(StartsWith("host_change net:2001:db8::/32 70"), HasSubstr("and 20 more"))));
}

TEST_F(Changes, WhatComesIntoSightOfACutSearchDoesNotAlert) {
  serve("hosts = ['2001:db8::/32']", {{"shodan", "max_pages = 1"}});
  fill_network(1, 101);
  poll();
  EXPECT_THAT(weir({"status"}).out, HasSubstr("only 100 of 101 services were read"));
  services.shodan.remove("2001:db8::1");
  poll();
  EXPECT_THAT(take_findings(), ElementsAre(AllOf(HasSubstr(" 45: new port"), HasSubstr("may not be new"))));
}

TEST_F(Changes, ASearchShortOfItsTotalIsABaselineAndAlertsButEndsNothing) {
  serve("hosts = ['192.0.2.0/24']", {{"shodan", ""}});
  const auto poll_with_port = [&](int port) {
    services.shodan.script(
        "", {.body = fmt::format(R"({{"total": 2, "matches": [{{"ip_str": "192.0.2.10", "port": {}}}]}})", port)});
    poll();
  };
  poll_with_port(443);
  EXPECT_THAT(weir({"status"}).out, HasSubstr("gave 1 of the 2 services"));
  for (int i = 0; i < 3; ++i) poll_with_port(22);
  EXPECT_THAT(take_findings(), ElementsAre("host_change 192.0.2.10 70: new port: 22/tcp"));
  EXPECT_EQ(edges("runs").size(), 2);
}

TEST_F(Changes, ACompanysDirectorsOwnerAndInsolvencyAreFollowed) {
  serve("companies = [99000024]", {{"ares", ""}});
  services.ares.put(bank);
  poll();
  poll();
  EXPECT_THAT(take_findings(), IsEmpty());
  bank.directors = {{"Director", "B", "1980-01-01"}};
  bank.owner_ico = "99000016";
  bank.insolvent = true;
  services.ares.put(bank);
  poll();
  EXPECT_THAT(take_findings(), ElementsAre("company_change 99000024 75: new owner: Firma 99000016 s.r.o.; director "
                                           "gone: Director A; new director: Director B",
                                           "company_change 99000024 90: insolvency record changed from no to yes"));
  EXPECT_THAT(edges("director_of"), ElementsAre("director b (1980-01-01) 99000024"));
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.responses WHERE position('Domácí' IN convert_from(body, 'UTF8')) > 0"),
            0);
}

TEST_F(Changes, AProxysErrorPageIsNoVanishedCompany) {
  serve("companies = [99000024]", {{"ares", ""}});
  services.ares.put(bank);
  poll();
  services.ares.script("", {.status = 404, .body = "<html>Not Found</html>"}, 1);
  poll();
  EXPECT_THAT(take_findings(), IsEmpty());
  services.ares.remove(bank.ico);
  poll();
  EXPECT_THAT(take_findings(), ElementsAre(HasSubstr("85: status changed from active to not in the register")));
}

TEST_F(Changes, PersonsAreNeverMergedOnANameAlone) {
  serve("companies = [99000016, 99000024]", {{"ares", ""}});
  for (const char* ico : {"99000016", "99000024"}) {
    services.ares.put(
        {.ico = ico, .name = "Firma", .directors = {{"Director", "A", "1970-01-01"}, {"Director", "B", ""}}});
  }
  poll();
  EXPECT_THAT(db.column("SELECT key FROM weir.entities WHERE type = 'person'"),
              ElementsAre("director a (1970-01-01)", "director b (at 99000016)", "director b (at 99000024)"));
}

TEST_F(Changes, TheFeedSavesReadingRegistersThatHaveNotChanged) {
  serve("companies = [99000024, 1, 2, 3, 4, 5, 6, 7, 8, 9]", {{"ares", ""}});
  services.ares.set_invent(true);
  services.ares.put(bank);
  poll();
  const std::size_t registers = services.ares.count("-vr/");
  bank.directors.push_back({"Director", "B", "1980-01-01"});
  services.ares.put(bank);
  services.ares.publish_changes({bank.ico, "99000016"});
  poll();
  EXPECT_EQ(services.ares.count("-vr/"), registers + 1);
  EXPECT_THAT(take_findings(), ElementsAre("company_change 99000024 70: new director: Director B"));
}

TEST_F(Changes, ANewNamesakeIsAFinding) {
  serve("company_names = ['Example Bank']", {{"ares", ""}});
  services.ares.put(bank);
  poll();
  services.ares.put({.ico = "99000041", .name = "Example Bank Invest a.s."});
  poll();
  EXPECT_THAT(take_findings(), ElementsAre(StartsWith("company_namesake 99000041 60")));
}

TEST_F(Changes, OnlyAStrangersAppUnderOurNameIsAFinding) {
  serve("apps = ['Example Bank', 'Air']\napp_developers = [1]", {{"itunes", ""}});
  poll();
  services.itunes.put({.id = 10, .title = "Example Bank", .developer_id = 1, .developer = "Us"});
  services.itunes.put(
      {.id = 11, .title = "Exam\u200BpleBank Login", .developer_id = 2, .developer = "X", .country = "us"});
  services.itunes.put({.id = 12, .title = "Airport Repair", .developer_id = 2, .developer = "X"});
  poll();
  EXPECT_THAT(take_findings(), ElementsAre(AllOf(StartsWith("app 11 75"), HasSubstr("in the us store"))));
}

TEST_F(Changes, AStrangersAppAtTheFirstPollScoresEnoughForTheDigest) {
  serve("apps = ['Example Bank']", {{"itunes", ""}});
  services.itunes.put({.id = 11, .title = "Example Bank", .developer_id = 2, .developer = "X", .country = "sk"});
  poll();
  EXPECT_THAT(take_findings(), ElementsAre(AllOf(StartsWith("app 11 45"), HasSubstr("in the sk store, and did"))));
}

}  // namespace
}  // namespace weir::test
