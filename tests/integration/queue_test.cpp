#include <thread>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/service_deployment.hpp"
#include "weir/store/job_letters.hpp"
#include "weir/store/schedule.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Queue : public ServiceDeployment {
 protected:
  void enqueue_addresses(int count) {
    std::map<std::string, int> scores;
    for (int i = 1; i <= count; ++i) scores.emplace(fmt::format("192.0.2.{}", i), i);
    enqueue("virustotal", "ip", scores, true);
  }

  std::vector<std::string> asked() {
    std::vector<std::string> subjects;
    for (const sim::Visit& visit : services.virustotal.visits())
      subjects.push_back(visit.target.substr(visit.target.rfind('/') + 1));
    return subjects;
  }
};

TEST_F(Queue, TheBestAreServedFirstAndAShareIsKeptForPeople) {
  serve("", {{"virustotal", "daily_quota = 4\nmax_requests = 1"}});
  enqueue_addresses(6);
  enqueue("virustotal", "ip", {{"192.0.2.1", 99}}, true);
  EXPECT_EQ(once().status, 0);
  EXPECT_THAT(asked(), ElementsAre("192.0.2.1", "192.0.2.6", "192.0.2.5"));
  EXPECT_EQ(nlohmann::json::parse(weir({"status", "--json"}).out)["queues"][0]["deferred"], 3);
  EXPECT_EQ(weir({"lookup", "virustotal", "192.0.2.77"}).status, 0);
  EXPECT_THAT(weir({"lookup", "virustotal", "192.0.2.78"}).err, HasSubstr("the quota is spent"));

  db.execute("UPDATE weir.meters SET counted_at = counted_at - 86400000000");
  enqueue_addresses(6);
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(asked().size(), 7) << "fresh answers are reused";
  EXPECT_EQ(rows("jobs"), 0);
}

TEST_F(Queue, QuotaIsReservedBeforeSendingAndSurvivesKills) {
  serve("", {{"virustotal", "daily_quota = 4\ntimeout = '2m'"}});
  services.virustotal.behave({.hang = 1});
  enqueue_addresses(10);
  for (std::size_t calls = 1; calls <= 3; ++calls) {
    const auto daemon = start();
    ASSERT_TRUE(eventually([&] { return services.virustotal.count() == calls; }));
    daemon->stop(SIGKILL);
  }
  services.virustotal.behave({});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(services.virustotal.count(), 3);
  EXPECT_EQ(rows("jobs"), 10);
}

TEST_F(Queue, ARetrySpendsQuotaToo) {
  serve("", {{"virustotal", ""}});
  services.virustotal.script("", {.body = "<html>Bad Gateway</html>"}, 1);
  enqueue_addresses(1);
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(db.number("SELECT day_used FROM weir.meters"), 2);
  EXPECT_EQ(rows("answers") - rows("dead_letters"), 1);
}

TEST_F(Queue, AQuotaThatTheServiceRefusesDefersAndOpensNoBreaker) {
  serve("", {{"virustotal", "max_requests = 1"}});
  services.virustotal.limit({.quota = 2});
  enqueue_addresses(9);
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(calls_over_limit(services.virustotal), 1);
  EXPECT_EQ(rows("jobs"), 7);
  EXPECT_THAT(weir({"breaker", "list"}).out, HasSubstr("healthy"));
}

TEST_F(Queue, AnAnswerThatIsNotReadyPostponesItsJobAlone) {
  serve("", {{"virustotal", "breaker.consecutive = 1"}});
  services.virustotal.script("192.0.2.3", {.status = 400, .body = R"({"error": {"code": "NotAvailableYet"}})"}, 1);
  enqueue_addresses(3);
  EXPECT_EQ(once().status, 0);
  EXPECT_THAT(db.column("SELECT subject FROM weir.answers"), ElementsAre("192.0.2.1", "192.0.2.2"));
  EXPECT_EQ(rows("jobs WHERE due_at > now() + interval '1 min'"), 1);
  EXPECT_EQ(rows("meters WHERE paused_until > 0") + rows("dead_letters"), 0);
  EXPECT_THAT(weir({"breaker", "list"}).out, HasSubstr("healthy"));

  db.execute("UPDATE weir.jobs SET due_at = NULL");
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(rows("answers"), 3);
}

TEST_F(Queue, EnrichmentThatNeverGetsItsTurnExpiresAndIsCounted) {
  serve("", {{"virustotal", "daily_quota = 0"}});
  enqueue_addresses(5);
  db.execute("UPDATE weir.jobs SET queued_at = now() - interval '3 days' WHERE priority < 3");
  const auto daemon = start();
  EXPECT_TRUE(eventually([&] { return metric(*daemon, "weir_jobs_expired_total") == 2; }));
  EXPECT_EQ(metric(*daemon, "weir_jobs_deferred"), 3);
}

TEST_F(Queue, ABadKeyStopsOneSourceAndIsShownNowhere) {
  serve("companies = [99000024]", {{"virustotal", "api_key = 'hunter2hunter2'"}, {"ares", ""}});
  services.ares.set_invent(true);
  enqueue_addresses(5);
  const Finished result = once();
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("virustotal: stopped, because its key was refused"));
  EXPECT_EQ(services.virustotal.count(), 1);
  EXPECT_EQ(rows("answers WHERE source = 'ares'"), 2);
  EXPECT_EQ(rows("jobs"), 5);
  EXPECT_THAT(result.err + weir({"status"}).out + weir({"lookup", "virustotal", "example.com"}).err +
                  *db.column("SELECT schema_to_xml('weir', true, false, '')").begin(),
              Not(HasSubstr("hunter2")));

  serve("", {{"virustotal", ""}});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(rows("jobs"), 0);
}

TEST_F(Queue, AResponseThatMakesNoSenseIsADeadLetterWithItsBodyAndWithoutTheKey) {
  serve("hosts = ['192.0.2.10']", {{"shodan", ""}});
  services.shodan.script("", {.body = fmt::format(R"({{"you sent": "{}"}})", sim::api_key)});
  poll();
  EXPECT_THAT(db.column("SELECT stage || ' ' || convert_from(payload, 'UTF8') FROM weir.dead_letters"),
              ElementsAre(R"(decode {"you sent": "[key]"})"));
  EXPECT_EQ(weir({"dlq", "replay"}).status, 1);
  db.execute(R"(UPDATE weir.dead_letters SET payload = '{"data": [{"port": 22}]}')");
  EXPECT_EQ(weir({"dlq", "replay", "--source", "shodan"}).status, 0);
  EXPECT_THAT(edges("runs"), ElementsAre("192.0.2.10 192.0.2.10:22/tcp"));
}

TEST_F(Queue, OddTextAndNumbersAreStored) {
  serve("hosts = ['192.0.2.10']", {{"shodan", ""}});
  services.shodan.script("",
                         {.body = R"({"asn": 1e999999, "org": "a\u0000\ud800", "hostnames": "x.example.com", "data": [
      {"port": "22", "product": 123456789012345678901234567890, "vulns": ["CVE-1"], "ssl": 7, "http": []}]})"});
  poll();
  EXPECT_THAT(db.column("SELECT error FROM weir.dead_letters"), IsEmpty());
  EXPECT_THAT(db.column("SELECT attributes->>'org' FROM weir.entities WHERE type = 'ip'"),
              ElementsAre("a\uFFFD\uFFFD"));
  EXPECT_THAT(edges("uses"), ElementsAre("192.0.2.10:22/tcp 123456789012345678901234567890"));
}

TEST_F(Queue, AJobThatKeepsFailingWhileOthersSucceedIsADeadLetter) {
  serve("hosts = ['192.0.2.66']", {{"shodan", "breaker = {consecutive = 0, failures = 0}"}});
  services.shodan.script("192.0.2.66", {.status = 500});
  const auto daemon = start();
  int others = 0;
  ASSERT_TRUE(eventually([&] {
    enqueue("shodan", "host", {{fmt::format("2001:db8::{:x}", ++others), 90}});
    db.execute("UPDATE weir.jobs SET due_at = now() WHERE due_at IS NOT NULL AND holder IS NULL");
    return rows("dead_letters WHERE stage = 'fetch'") == 1;
  }));
  services.shodan.clear_scripts();
  EXPECT_EQ(nlohmann::json::parse(weir({"dlq", "replay", "--json"}).out)["queued"], 1);
  EXPECT_TRUE(eventually([&] { return rows("answers WHERE subject = '192.0.2.66'") == 1; }));
}

TEST_F(Queue, AnOutageMakesNoDeadLetterAndTheStandInAnswers) {
  serve("hosts = ['192.0.2.10']", {{"shodan", "breaker.consecutive = 1"}, {"internetdb", ""}});
  services.shodan.put("192.0.2.10", {{.number = 22}});
  services.shodan.behave({.fail_every = 1});
  const auto daemon = start();
  EXPECT_TRUE(eventually([&] { return rows("edges WHERE source = 'internetdb'") == 1; }));
  EXPECT_EQ(rows("jobs WHERE source = 'shodan'"), 1);
  EXPECT_EQ(rows("facts") + rows("dead_letters"), 0);
}

TEST_F(Queue, AListOfServersThatMakesNoSenseIsAskedForOnce) {
  serve("domains = ['.example.com']", {{"ct", ""}, {"rdap", ""}});
  sim.add_log("log", LogProtocol::tiled).grow(1);
  services.rdap.script("dns.json", {.body = "{}"});
  EXPECT_THAT(once("3s").err, HasSubstr("rdap: given up"));
  EXPECT_EQ(services.rdap.count(), 1);
}

TEST_F(Queue, AJobThatIsJustBeingBuriedIsNotQueuedAgain) {
  enqueue("rdap", "servers", {{"list", 1}}, false);
  std::jthread rival;
  db.transact([&](store::Transaction& burial) {
    const store::HeldJob held = store::peek_jobs(burial, "rdap").at(0);
    store::write_job_letter(burial, {.job = held.job, .stage = "decode"});
    store::finish_job(burial, held, false);
    rival = std::jthread{[this, job = held.job] {
      store::Connection{db.endpoint()}.transact(
          [&](store::Transaction& transaction) { store::enqueue_unless_failed(transaction, {job}); });
    }};
    const char* const blocked_sessions = "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))";
    EXPECT_TRUE(eventually([&] { return !burial.query(blocked_sessions).empty(); }));
  });
  rival.join();
  EXPECT_EQ(rows("jobs"), 0);
}

TEST_F(Queue, ASinglePassPollsEachThingOnce) {
  serve("hosts = ['192.0.2.1', '192.0.2.2', '192.0.2.3']", {{"shodan", "rate = '2/s'\npoll_interval = '1s'"}});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(services.shodan.count(), 3);
}

TEST_F(Queue, APollThatWaitsRisesAboveMostFindings) {
  serve("hosts = ['192.0.2.0/24']", {{"shodan", "monthly_quota = 0"}});
  for (const int priority : {50, 60, 70, 80, 80}) {
    poll();
    EXPECT_EQ(db.number("SELECT priority FROM weir.jobs"), priority);
  }
}

TEST_F(Queue, TwoDaemonsShareOneCeiling) {
  serve("", {{"virustotal", "rate = '5/500ms'"}});
  services.virustotal.limit({.calls = 5, .window = 500ms});
  enqueue_addresses(30);
  std::string other = slurp(scratch.path() / "services.toml");
  other.replace(0, other.find('\n'), "state_dir = 'other'");
  const Process second{{built("weir"), "run", "--config", scratch.write("other.toml", other)},
                       {.environment = {"WEIR_DATABASE_URL=" + db.url()}}};
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(services.virustotal.count(), 30);
  EXPECT_EQ(calls_over_limit(services.virustotal), 0);
}

}  // namespace
}  // namespace weir::test
