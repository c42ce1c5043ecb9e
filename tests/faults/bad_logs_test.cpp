#include "support/deployment.hpp"

namespace weir::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint64_t always = 1'000'000;

class BadLog : public EitherProtocol {
 protected:
  std::set<std::string> misbehaviour() {
    return db.column("SELECT reasons[1] FROM weir.findings WHERE kind = 'log_misbehaviour'");
  }
  std::set<std::string> gaps() {
    return db.column("SELECT concat_ws(' ', kind, begin_index, end_index) FROM weir.coverage_gaps");
  }
};
INSTANTIATE_TEST_SUITE_P(, BadLog, both_protocols, protocol_name);

TEST_P(BadLog, AnEntryTamperedOnceIsReadAgainAndItsHitRetracted) {
  const sim::Log& log = add_log(GetParam(), 2000, {.tamper_times = 1, .tamper_index = 600});
  const Finished result = once();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("certificate for forged.example.com"),
                                         HasSubstr("retracted forged.example.com")));
  expect_issuances(log.watched());
  EXPECT_EQ(coverage(log, "verified_size"), 2000);
  EXPECT_THAT(misbehaviour(), testing::IsEmpty());
}

TEST_P(BadLog, LastingTamperingIsRecordedMatchingGoesOnAndARepairIsNoticed) {
  sim::Log& log = add_log(GetParam(), 512);
  ASSERT_EQ(once().status, 0);
  log.grow(512);
  log.behave({.tamper_times = always, .tamper_index = 700});
  const Finished tampered = once();
  EXPECT_EQ(tampered.status, 1);
  EXPECT_THAT(tampered.err, HasSubstr("log0: verified only up to entry 512 of 1024"));
  EXPECT_THAT(misbehaviour(), ElementsAre(HasSubstr("entries 512 to 1023 do not hash")));

  EXPECT_THAT(weir({"findings", "list"}).out, testing::ContainsRegex("false +forged.example.com"));

  log.grow(512);
  EXPECT_EQ(once().status, 1);
  EXPECT_EQ(coverage(log, "next_index"), 1536);
  EXPECT_EQ(coverage(log, "verified_size"), 512);
  EXPECT_THAT(gaps(), ElementsAre("unverified 512 1024"));
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.certificates"), log.watched().size() + 1);

  log.behave({.fail_every = 3});
  configure({.domains = "['.example.com', 'added.invalid']"});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(coverage(log, "verified_size"), 1536);
  EXPECT_THAT(gaps(), testing::IsEmpty());
  expect_issuances(log.watched());
}

TEST_P(BadLog, OneThatGivesNoProofsIsMatchedButNotCalledVerified) {
  sim::Log& log = add_log(GetParam(), 300, {.no_proofs = 1});
  configure({.start = "head"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return coverage(log, "first_index") == 300; }));
  log.grow(700);
  ASSERT_TRUE(eventually([&] { return coverage(log, "next_index") == 1000; }));
  expect_issuances(log.watched(300));
  EXPECT_EQ(coverage(log, "verified_size"), 0);
  EXPECT_THAT(gaps(), ElementsAre("unverified 300 1000"));

  log.behave({});
  EXPECT_TRUE(verifies(log));
  EXPECT_THAT(gaps(), testing::IsEmpty());
}

TEST_P(BadLog, ABadSignatureIsNeverTrustedAndOtherLogsFinish) {
  const sim::Log& good = add_log(GetParam(), 1000);
  const sim::Log& bad = add_log(GetParam(), 5000, {.bad_signature = 1});
  const Finished result = once("5s");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("log1: given up after making no progress: the tree head's signature is not valid"));
  EXPECT_EQ(bad.ledger().requests, 3);
  expect_issuances(good.watched());
}

TEST_P(BadLog, TwoRootsForOneSizeAreMisbehaviour) {
  sim::Log& log = add_log(GetParam(), 300);
  ASSERT_EQ(once().status, 0);
  log.behave({.fork_size = 300});
  EXPECT_EQ(once().status, 1);
  EXPECT_THAT(misbehaviour(), ElementsAre("the log signed two different trees of 300 entries"));
}

TEST_P(BadLog, ErrorsAndCutPagesAreRetriedAndMakeNoDeadLetters) {
  const sim::Log& log = add_log(GetParam(), 6000, {.page_size = 100, .fail_every = 7, .cut_every = 10});
  configure({.ct = "breaker = { cooldown = '50ms', max_cooldown = '100ms' }"});
  EXPECT_EQ(once().status, 0);
  EXPECT_GT(log.ledger().faults, 4);
  expect_issuances(log.watched());
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.dead_letters"), 0);
}

TEST_P(BadLog, AnOutageOpensTheBreakerAndBeforeTheFirstHeadIsARecordedGap) {
  sim::Log& log = add_log(GetParam(), 300, {.fail_every = 1});
  configure({.start = "head", .ct = "breaker.cooldown = '1s'"});
  const auto daemon = start();
  ASSERT_TRUE(daemon->eventually_logs("breaker open: HTTP 503"));
  EXPECT_TRUE(eventually([&] { return weir({"status"}).out.contains("HTTP 503"); }));
  log.behave({});
  ASSERT_TRUE(verifies(log));
  EXPECT_THAT(daemon->err(), testing::AllOf(HasSubstr("breaker half_open"), HasSubstr("breaker closed")));
  EXPECT_EQ(metric(*daemon, "weir_breaker_transitions_total", "to=\"closed\""), 1);
  EXPECT_EQ(metric(*daemon, "weir_breaker_state"), 0);
  EXPECT_THAT(gaps(), ElementsAre("unreached"));
}

class BadLogs : public Deployment {};

TEST_F(BadLogs, FailedReadingsAddUpAcrossRuns) {
  add_log(LogProtocol::tiled, 300, {.tamper_times = always, .tamper_index = 7});
  for (int run = 0; run < 8 && db.number("SELECT count(*) FROM weir.coverage_gaps") == 0; ++run)
    EXPECT_EQ(once("1s").status, 1);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.findings WHERE kind = 'log_misbehaviour'"), 1);
}

TEST_F(BadLogs, AHitOfAnEarlierWatchlistIsNotRetractedForBeingPassedOver) {
  sim::Log& log = add_log(LogProtocol::tiled, 300, {.tamper_times = always, .tamper_index = 7});
  ASSERT_EQ(once().status, 1);
  log.behave({});
  configure({.domains = "['other.invalid']"});
  EXPECT_EQ(once().status, 0);
  EXPECT_THAT(db.column("SELECT key FROM weir.findings"), testing::IsSupersetOf(log.watched()));
  EXPECT_THAT(db.column("SELECT verified FROM weir.sightings"), ElementsAre("f"));
}

TEST_F(BadLogs, OneThatDoesNothingButThrottleIsNotCalledUpToDate) {
  sim::Log& log = add_log(LogProtocol::tiled, 300);
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  log.behave({.throttle_every = 1});
  EXPECT_TRUE(daemon->eventually_logs("keeps answering HTTP 429"));
  EXPECT_TRUE(eventually([&] { return weir({"status"}).out.contains(" failing "); }));
  EXPECT_EQ(metric(*daemon, "weir_breaker_state"), 0);
}

TEST_F(BadLogs, ASmallerHeadThatIsNoPrefixIsMisbehaviour) {
  sim::Log& log = add_log(LogProtocol::rfc6962, 300);
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  log.behave({.fork_size = 200});
  EXPECT_TRUE(daemon->eventually_logs("a tree of 200 entries that is not a prefix"));
  EXPECT_EQ(coverage(log, "verified_size"), 300);
}

TEST_F(BadLogs, OneThatHangsOrSaysRetryAfterHoldsUpNeitherTheOthersNorTheExit) {
  add_log(LogProtocol::tiled, 1000, {.delay_ms = 200'000});
  const sim::Log& throttling = add_log(LogProtocol::tiled, 1000, {.throttle_every = 1, .retry_after_s = 500});
  const sim::Log& good = add_log(LogProtocol::rfc6962, 3000);
  const auto daemon = start();
  ASSERT_TRUE(verifies(good));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_EQ(throttling.ledger().requests, 1);
}

}  // namespace
}  // namespace weir::test
