#include <algorithm>
#include <random>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "support/deployment.hpp"
#include "support/scale.hpp"
#include "weir/model/der.hpp"

namespace weir::test {
namespace {

using namespace std::string_literals;

const char* const quick_breaker = "breaker = { cooldown = '50ms', max_cooldown = '100ms' }\n";

class BadResponses : public Deployment {
 protected:
  std::int64_t dead_letters() { return db.number("SELECT count(*) FROM weir.dead_letters"); }
};

TEST_F(BadResponses, OneInTenOfEveryKindLetsNoPartialPageThrough) {
  const sim::Log& log = add_log(LogProtocol::rfc6962, scaled(300UL, 1000UL) * 8,
                                {.page_size = 8,
                                 .throttle_every = 47,
                                 .fail_every = 31,
                                 .cut_every = 29,
                                 .drip_every = 59,
                                 .bloat_every = 61,
                                 .bloat_mb = 5});
  configure({.ct = quick_breaker + "timeout = '1s'"s});
  const auto daemon = start();
  ASSERT_TRUE(verifies(log));
  EXPECT_GT(log.ledger().faults * 12, log.ledger().requests);
  EXPECT_GT(metric(*daemon, "weir_source_replies_total", "throttled"), 0);
  EXPECT_EQ(metric(*daemon, "weir_pipeline_messages_total"), log.size());
  EXPECT_EQ(daemon->stop(), 0);
  expect_issuances(log.watched());
  EXPECT_EQ(dead_letters(), 0);
}

TEST_F(BadResponses, HugePagesAreReadOneAtATimeAndBombsAreRefused) {
  std::vector<const sim::Log*> huge;
  std::vector<const sim::Log*> bombs;
  for (const std::uint64_t gzip : {0U, 1U, 0U, 1U}) {
    huge.push_back(&add_log(LogProtocol::rfc6962, 512, {.gzip = gzip, .bloat_every = 1, .bloat_mb = 40}));
  }
  for (const std::uint64_t gzip : {0U, 1U}) {
    bombs.push_back(&add_log(LogProtocol::tiled, 256, {.gzip = gzip, .bloat_every = 1, .bloat_mb = 200}));
  }
  const auto daemon = start();
  for (const sim::Log* log : huge) EXPECT_TRUE(verifies(*log));
  for (const sim::Log* log : bombs) {
    EXPECT_TRUE(eventually([&] {
      return db.number(fmt::format("SELECT count(*) FROM weir.ct_logs WHERE log_id = '{}' AND error LIKE '%size limit'",
                                   log->id())) == 1;
    }));
    EXPECT_EQ(coverage(*log, "next_index"), 0);
  }
  RecordProperty("peak_megabytes", std::to_string(daemon->peak_megabytes()));
  if (!sanitized) {
    EXPECT_LT(daemon->peak_megabytes(), 128);
  }
  EXPECT_EQ(daemon->stop(), 0);
}

TEST_F(BadResponses, ALogThatFloodsDripsOrFailsHoldsUpNoOtherAndIsProbedOnceAtATime) {
  const sim::Log& flood = add_log(LogProtocol::tiled, 100'000);
  add_log(LogProtocol::tiled, 3000, {.drip_every = 1});
  const sim::Log& failing = add_log(LogProtocol::tiled, 3000, {.fail_every = 1});
  const std::array good{&add_log(LogProtocol::tiled, 1000), &add_log(LogProtocol::rfc6962, 1000),
                        &add_log(LogProtocol::rfc6962, 1000, {.page_size = 100})};
  configure({.ct = "breaker.cooldown = '200ms'\n[pipelines.ct]\nrate = '4000/s'"});
  const auto daemon = start();
  for (const sim::Log* log : good) ASSERT_TRUE(verifies(*log));
  EXPECT_LT(flood.ledger().entries_served, flood.size());

  ASSERT_TRUE(eventually([&] { return failing.ledger().requests > 4; }));
  EXPECT_EQ(daemon->stop(), 0);
  const std::string log = daemon->err();
  const std::string probe = "log2: breaker half_open";
  const std::size_t probes = (log.size() - boost::replace_all_copy(log, probe, "").size()) / probe.size();
  EXPECT_LE(failing.ledger().requests, 3 + probes);
}

TEST_F(BadResponses, BrokenProofsOpenNoBreakerAndPauseNothing) {
  sim::Log& log = add_log(LogProtocol::rfc6962, 300, {.retry_after_s = 600, .broken_proofs = 1});
  configure({.start = "head"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return log.ledger().faults > 6; }));
  log.grow(700);
  log.behave({});
  EXPECT_TRUE(verifies(log));
  EXPECT_EQ(metric(*daemon, "weir_breaker_transitions_total"), 0);
  expect_issuances(log.watched(300));
}

TEST_F(BadResponses, AThrottledProofIsWaitedFor) {
  sim::Log& log = add_log(LogProtocol::rfc6962, 300, {.retry_after_s = scaled(0UL, 12UL), .throttled_proofs = 1});
  configure({.start = "head"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return log.ledger().faults > 3; }));
  log.behave({});
  EXPECT_TRUE(verifies(log));
  EXPECT_EQ(log.ledger().entries_served, 1);
  EXPECT_THAT(daemon->err(), testing::Not(testing::HasSubstr("no valid proof")));
}

TEST_F(BadResponses, EntriesAreMatchedWhileAProofHangs) {
  if (!scaled(false, true)) GTEST_SKIP() << "weir first waits for half a minute";
  sim::Log& log = add_log(LogProtocol::rfc6962, 300, {.dripped_proofs = 1});
  configure({.start = "head", .ct = "timeout = '10m'"});
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return coverage(log, "first_index") == 300; }));
  log.grow(700);
  ASSERT_TRUE(eventually([&] { return coverage(log, "next_index") == 1000; }));
  expect_issuances(log.watched(300));
  EXPECT_EQ(daemon->stop(), 0);
}

TEST_F(BadResponses, ALimitPerConnectionIsFoundAndKept) {
  const sim::Log& log = add_log(LogProtocol::rfc6962, 3000, {.page_size = 10, .connection_calls_per_min = 600});
  EXPECT_EQ(once().status, 0);
  EXPECT_GT(log.ledger().throttled, 0);
  EXPECT_LT(log.ledger().throttled, log.ledger().requests / 5);
  expect_issuances(log.watched());
}

std::vector<std::string> poisons() {
  std::mt19937 random{2027};
  std::string noise(3000, ' ');
  std::ranges::generate(noise, [&] { return static_cast<char>('a' + (random() % 26)); });
  std::string nested;
  for (int depth = 0; depth < 5000; ++depth) nested = model::der::encode(model::der::sequence, nested);
  const auto with = [&](const std::string& name, const std::string& authority = "") {
    return sim::Issuance{.number = random(), .names = {name + ".example.com"}, .authority = authority}.certificate();
  };
  return {with("nul\0"s, "nul\0"s),
          with("bad\xff", "bad\xff"),
          with("lone", "\xed\xa0\x80"),
          with(noise),
          nested,
          boost::replace_first_copy(with("year0"), "\x17\r270101000000Z\x17\r490401000000Z",
                                    "\x18\x0f"
                                    "00000101000000Z\x17\x0b"
                                    "4904010000Z")};
}

TEST_F(BadResponses, EachPoisonedEntryIsStoredOrQuarantinedAndNoOtherSuffers) {
  sim::Log& log = add_log(LogProtocol::rfc6962, 0);
  for (const std::string& poison : poisons()) {
    log.grow(999);
    log.add_der(poison);
  }
  configure({.ct = "archive = true"});
  EXPECT_EQ(once().status, 0);
  EXPECT_EQ(coverage(log, "verified_size"), 6000);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.sightings") + dead_letters(), 6000);
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.dead_letters WHERE entry_index % 1000 <> 999 OR error = ''"), 0);
  EXPECT_THAT(db.column("SELECT entry_index FROM weir.dead_letters"), testing::ElementsAre("4999"));
  EXPECT_EQ(db.number("SELECT count(*) FROM weir.findings"), log.watched().size() + 5);
}

TEST_F(BadResponses, DamageElsewhereInACertificateDoesNotHideALookalike) {
  sim::Log& log = add_log(LogProtocol::tiled, 0);
  const std::string whole = sim::Issuance{.common_name = "damaged", .names = {"examplebank-login.test"}}.certificate();
  log.add_der(boost::replace_first_copy(whole,
                                        "\x0c\x07"
                                        "damaged",
                                        "\x0c\x7f"
                                        "damaged"));
  configure({.top = "watch.brands = ['examplebank']"});
  EXPECT_EQ(once().status, 0);
  EXPECT_THAT(db.column("SELECT subject FROM weir.findings"), testing::ElementsAre("examplebank-login.test"));
}

}  // namespace
}  // namespace weir::test
