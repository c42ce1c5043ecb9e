#include <list>

#include <fmt/format.h>

#include "support/api_client.hpp"
#include "support/event_loop.hpp"
#include "support/stream_client.hpp"
#include "support/watch_deployment.hpp"
#include "weir/net/http_client.hpp"

namespace weir::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

std::string add_findings(const std::string& name, int count) {
  return fmt::format(
      "INSERT INTO weir.findings (kind, key, subject, score, reasons) "
      "SELECT 'app', '{0}' || n, '{0}' || n, 50, '{{}}' FROM generate_series(1, {1}) n",
      name, count);
}

class Api : public WatchDeployment {
 protected:
  [[nodiscard]] std::string origin() const { return logged_url(*daemon, "metrics are"); }

  [[nodiscard]] std::unique_ptr<RawConnection> follow(const std::string& headers = "") const {
    auto events = std::make_unique<RawConnection>(
        origin(),
        fmt::format("GET /api/v1/events HTTP/1.1\r\nAuthorization: Bearer {}\r\n{}\r\n", api.token(), headers));
    EXPECT_THAT(events->read_through("event: ready\n"), HasSubstr("text/event-stream"));
    return events;
  }

  static json next_finding(RawConnection& events) {
    std::ignore = events.read_through("event: finding\ndata: ");
    return json::parse(events.read_through("\n\n"));
  }

  std::unique_ptr<Process> daemon = start();
  ApiClient api{*daemon, scratch.path() / "state"};
};

TEST_F(Api, AllButTheProbesAndTheConsolesFilesNeedTheToken) {
  for (const char* path : {"/metrics", "/healthz", "/", "/d3.min.js"})
    EXPECT_EQ(http_get(*daemon, path).status, 200) << path;
  for (const char* path : {"/api/v1/findings", "/api/v1/events", "/api/v1/openapi.json", "/nothing", "/api.d.ts"}) {
    EXPECT_EQ(http_get(*daemon, path).status, 401) << path;
  }
  const std::string findings = "/api/v1/findings";
  EXPECT_EQ(http_get(*daemon, findings + "?token=" + api.token()).status, 401);
  for (const std::string& wrong : {std::string{"Bearer "}, "Bearer " + api.token().substr(1), "Basic " + api.token()}) {
    EXPECT_EQ(http_get(*daemon, findings, {.headers = {{"Authorization", wrong}}}).status, 401);
  }
  EXPECT_EQ(http_get(*daemon, findings, {.headers = {{"authorization", "bearer " + api.token()}}}).status, 200);
  EXPECT_THAT(net::find_header(http_get(*daemon, "/").headers, "Content-Security-Policy").value_or(""),
              HasSubstr("default-src 'none'"));
}

TEST_F(Api, TheTokenIsPrivateLastingAndOnlyInTheLink) {
  EXPECT_EQ(fs::status(scratch.path() / "state/api.token").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(weir({"console"}).out, origin() + "/#token=" + api.token() + '\n');
  daemon->stop(SIGKILL);
  EXPECT_THAT(daemon->err() + daemon->out() + weir({"check"}).out, Not(HasSubstr(api.token())));
  const Finished later = weir({"console"});
  EXPECT_THAT(later.out, HasSubstr(api.token()));
  EXPECT_THAT(later.err, HasSubstr("no daemon is running"));
}

TEST_F(Api, PagesSkipAndRepeatNothingWhileRowsArrive) {
  db.execute(add_findings("old", 95));
  std::multiset<std::string> subjects;
  int pages = 0;
  for (json next = ""; !next.is_null(); db.execute(add_findings(fmt::format("new{}-", ++pages), 7))) {
    const json page = api("/findings?kind=app&limit=19&cursor=" + next.get<std::string>());
    for (const json& finding : page["items"]) subjects.insert(finding["subject"]);
    next = page["next"];
  }
  EXPECT_EQ(pages, 5);
  EXPECT_THAT(subjects,
              testing::ElementsAreArray(db.column("SELECT subject FROM weir.findings WHERE key LIKE 'old%'")));
}

TEST_F(Api, ItAnswersAsTheCommandsDo) {
  issue({.names = {"vzorbank-login.test"}});
  ASSERT_TRUE(verifies(log));
  const std::string id = api("/findings?subject=LOGIN&kind=pattern&kind=lookalike")["items"].at(0)["id"].dump();
  EXPECT_EQ(api("/findings/" + id + "/dismiss", R"({"reason": "ours", "by": "analyst"})")["decided_by"], "analyst");
  EXPECT_EQ(api("/findings/" + id), json_of({"findings", "show", id}));
  EXPECT_EQ(api("/findings?status=dismissed")["items"], json_of({"findings", "list", "--status", "dismissed"}));
  EXPECT_EQ(api("/neighbours?key=vzorbank-login.test"), json_of({"graph", "vzorbank-login.test"}));
  EXPECT_EQ(api("/search?q=vzorbank")["certificates"], json_of({"search", "vzorbank"})["certificates"]);
}

TEST_F(Api, AnIdNeverStandsForASubject) {
  db.execute(add_findings("60", 1));
  EXPECT_EQ(api.call("/findings/601/dismiss", "").status, 404);
  EXPECT_EQ(api("/findings?")["items"].at(0)["status"], "new");
}

TEST_F(Api, AWrongCallIsRefusedWithItsCause) {
  const std::vector<std::tuple<std::string, std::optional<std::string>, unsigned, std::string>> cases{
      {"/findings?staus=new", {}, 400, "staus: unknown argument"},
      {"/findings?limit=1001", {}, 400, "from 1 to 1000"},
      {"/findings?kind=phish", {}, 400, "write one of"},
      {"/findings?since=then", {}, 400, "since: write a date"},
      {"/findings?subject=%00", {}, 400, "cannot be used"},
      {"/findings?subject=%ff", {}, 400, "cannot be used"},
      {"/findings/77", {}, 404, "no finding 77"},
      {"/findings/77/confirm", {}, 405, "use POST"},
      {"/findings/77/confirm", "[1", 400, "must be a JSON object"},
      {"/findings/77/confirm", std::string(60'000, '['), 400, "must be a JSON object"},
      {"/search", {}, 400, "q: this argument is required"},
      {"/search?q=a&cursor=zz", {}, 400, "cursor"},
      {"/neighbours?key=nowhere.example", {}, 404, "no entity"},
      {"/lookups", R"({"source": "ares", "query": "27435148"})", 400, "ares is not configured"},
      {"/dead-letters/replay", R"({"ids": []})", 400, "ids: it is empty"},
      {"/dead-letters/replay", R"({"source": null})", 400, "source: it is empty"},
      {"/dead-letters/replay?source=ct", "{}", 400, "in the body"},
      {"/dead-letters/5", {}, 404, "no dead letter 5"}};
  for (const auto& [path, body, status, cause] : cases) {
    const net::Response response = api.call(path, body);
    EXPECT_EQ(response.status, status) << path;
    EXPECT_THAT(json::parse(response.body)["error"].get<std::string>(), HasSubstr(cause)) << path;
  }
}

TEST_F(Api, EventsMissNoFindingThatCommitsLate) {
  const auto events = follow();
  store::Connection{db.endpoint()}.transact([&](store::Transaction& slow) {
    slow.query(add_findings("early", 1));
    db.execute(add_findings("late", 1));
    EXPECT_EQ(next_finding(*events)["subject"], "late1");
  });
  const json early = next_finding(*events);
  EXPECT_EQ(early["subject"], "early1");
  ASSERT_EQ(weir({"findings", "confirm", early["id"].dump()}).status, 0);
  EXPECT_EQ(next_finding(*events)["status"], "confirmed");
}

TEST_F(Api, EventsGoOnFromTheLastIdThroughALongBacklog) {
  const std::string id = follow()->read_through("\n").substr(std::size("id:"));
  db.execute(add_findings("missed", 1200));
  const auto events = follow("Last-Event-ID: " + id.substr(0, id.size() - 1) + "\r\n");
  for (int n = 1; n <= 1200; ++n) ASSERT_EQ(next_finding(*events)["subject"], fmt::format("missed{}", n));
  db.execute(add_findings("fresh", 1));
  EXPECT_EQ(next_finding(*events)["subject"], "fresh1");
}

TEST_F(Api, OversizedAndStalledRequestsShutNobodyOut) {
  EXPECT_THAT(
      RawConnection(origin(), "POST /api/v1/lookups HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n").read_through("\n"),
      HasSubstr("413"));
  EXPECT_THAT(RawConnection(origin(), "GET /" + std::string(9000, 'a')).read_through("\n"), HasSubstr("431"));
  std::list<RawConnection> stalled;
  for (int i = 0; i < 400; ++i) stalled.emplace_back(origin(), "GET /api/v1/findings HTTP/1.1\r\nHost:");
  issue({.names = {"www.vzorbank.example"}});
  EXPECT_TRUE(eventually([&] { return api("/findings")["items"].size() == 1; }));
  EXPECT_EQ(stalled.back().read_through("\n"), "");
}

TEST_F(Api, QueriesThatHangLeaveIngestionAndMetricsAlone) {
  ASSERT_TRUE(verifies(log));
  store::Connection{db.endpoint()}.transact([&](store::Transaction& blocker) {
    blocker.query(
        "SET LOCAL idle_in_transaction_session_timeout = 0; LOCK weir.breaker_changes IN ACCESS EXCLUSIVE MODE");
    std::list<RawConnection> waiting;
    for (int i = 0; i < 70; ++i) {
      waiting.emplace_back(
          origin(), "GET /api/v1/breakers/history HTTP/1.1\r\nAuthorization: Bearer " + api.token() + "\r\n\r\n");
    }
    EXPECT_THAT(waiting.back().read_through("}"), HasSubstr("too many requests"));
    issue({.names = {"www.vzorbank.example"}});
    EXPECT_TRUE(verifies(log));
    EXPECT_EQ(metric(*daemon, "weir_findings_total"), 1);
  });
}

TEST_F(Api, ABreakersHistoryHasEachChangeOfState) {
  ASSERT_TRUE(eventually([&] { return api("/breakers/history")["items"].size() == 1; }));
  EXPECT_EQ(api("/breakers/disable", R"({"source": "ct"})")["unconfirmed_hosts"], json::array());
  EXPECT_EQ(api.call("/breakers/reset", R"({"source": "ct"})").status, 409);
  api("/breakers/enable", R"({"source": "ct"})");
  const json history = api("/breakers/history");
  std::vector<std::string> states;
  for (const json& change : history["items"]) states.push_back(change["state"]);
  EXPECT_THAT(states, testing::ElementsAre("closed", "open", "closed"));
}

TEST_F(Api, AReplayGoesThroughOneCausePageByPage) {
  db.execute("ALTER TABLE weir.findings ADD CONSTRAINT broken CHECK (false)");
  log.add_der("junk");
  for (int i = 0; i < 105; ++i) issue({.names = {"www.vzorbank.example"}});
  ASSERT_TRUE(verifies(log));
  db.execute("ALTER TABLE weir.findings DROP CONSTRAINT broken");
  json wanted{{"cause", api("/dead-letters/groups")["items"].at(0)["cause"]}};
  wanted["cursor"] = api("/dead-letters/replay", wanted.dump())["next"];
  const json last = api("/dead-letters/replay", wanted.dump());
  EXPECT_EQ(last["replayed"], 10);
  EXPECT_EQ(last["next"], nullptr);
  EXPECT_EQ(rows("findings"), 105);
  EXPECT_EQ(api("/dead-letters")["items"].size(), 1);
}

TEST_F(Api, ALookUpThatHangsDoesNotKeepTheDaemonFromStopping) {
  daemon->stop();
  services.itunes.behave({.hang = 1});
  watch("", {{"itunes", "timeout = '1h'"}});
  daemon = start();
  ASSERT_TRUE(eventually([&] { return http_get(*daemon, "/readyz").status == 200; }));
  const std::string body = R"({"source": "itunes", "query": "water"})";
  const RawConnection waiting{
      origin(), fmt::format("POST /api/v1/lookups HTTP/1.1\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n{}",
                            api.token(), body.size(), body)};
  ASSERT_TRUE(eventually([&] { return services.itunes.count() > 0; }));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_EQ(services.itunes.visits().at(0).status, 0);
}

class ApiSettings : public Deployment {
 protected:
  sim::Log& log = add_log(LogProtocol::tiled, 2);
  net::ServerIdentity identity = sim::make_identity();
  fs::path certificate = scratch.write("web.pem", identity.chain_pem);
};

TEST_F(ApiSettings, TlsAndTheTokenCanBeSet) {
  scratch.write("web.key", identity.key_pem);
  configure(
      {.top = "http.tls_certificate_file = 'web.pem'\nhttp.tls_key_file = 'web.key'\nhttp.token = '0123456789abcdef'"});
  const auto daemon = start();
  const std::string origin = logged_url(*daemon, "the console is");
  EXPECT_THAT(origin, testing::StartsWith("https://"));
  EventLoop loop;
  net::Network network{{.ca_bundle = certificate}};
  net::HttpClient client{network, loop.executor()};
  const net::Request request{.url = origin + "/api/v1/findings",
                             .headers = {{"Authorization", "Bearer 0123456789abcdef"}},
                             .timeout = std::chrono::seconds{30}};
  EXPECT_EQ(loop.finish(client.get(request)).status, 200);
}

TEST_F(ApiSettings, AWrongKeyOrAWeakTokenIsAnError) {
  scratch.write("web.key", sim::make_identity().key_pem);
  for (const auto& [keys, cause] : std::map<std::string, std::string>{
           {"http.tls_certificate_file = 'web.pem'\nhttp.tls_key_file = 'web.key'", "not that of the certificate"},
           {"http.tls_certificate_file = 'web.pem'\nhttp.tls_key_file = 'web.pem'", "PEM form"},
           {"http.tls_certificate_file = 'web.pem'", "set tls_key_file too"},
           {"http.token = 'hunter2'", "from 16 to"}}) {
    configure({.top = keys});
    const Finished result = weir({"check"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(cause), Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace weir::test
