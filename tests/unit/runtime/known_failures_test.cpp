// Fifteen ways in which other breakers and pipelines have gone wrong, each as a test that it does not happen here.

#include <barrier>
#include <latch>
#include <thread>

#include <boost/asio/thread_pool.hpp>

#include "support/pipeline_rig.hpp"
#include "weir/runtime/call.hpp"
#include "weir/runtime/mailbox.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using enum BreakerState;
using enum CallResult;
using testing::ElementsAre;

class KnownBreakerFailure : public testing::Test {
 protected:
  [[nodiscard]] BreakerState state() const { return circuit.status().breaker.state; }
  [[nodiscard]] Duration wait() const { return circuit.status().next_probe_in(clock.now()).value(); }
  void call(CallResult result) { Call{circuit, clock}.finish(result); }
  void trip() {
    for (int i = 0; i < 3; ++i) call(failure);
  }
  void trip_and_wait() {
    trip();
    clock.advance(wait());
  }

  ManualClock clock;
  std::vector<BreakerState> told;
  Circuit circuit{"test", {}, [this](const Circuit& /*circuit*/, BreakerState to) { told.push_back(to); }};
};

TEST_F(KnownBreakerFailure, AnIgnoredProbeKeepsItsPermitForGood) {
  trip_and_wait();
  call(neutral);
  EXPECT_TRUE(Call(circuit, clock).admitted());
}

TEST_F(KnownBreakerFailure, SomeWayOfEndingAProbeLetsNoOtherIn) {
  for (const auto& [result, next] :
       {std::pair{std::optional{success}, closed}, {failure, open}, {neutral, half_open}, {std::nullopt, open}}) {
    circuit.reset(clock.now());
    trip_and_wait();
    if (Call probe{circuit, clock}; result) probe.finish(*result);
    EXPECT_EQ(state(), next);
    clock.advance(20s);
    EXPECT_TRUE(circuit.ask(clock.now()));
  }
}

TEST_F(KnownBreakerFailure, AProbeThatNeverReturnsPinsHalfOpen) {
  trip_and_wait();
  const Call hanging{circuit, clock};
  clock.advance(BreakerPolicy{}.probe_timeout + 20s);
  call(success);
  EXPECT_THAT(told, ElementsAre(open, half_open, open, half_open, closed));
}

TEST_F(KnownBreakerFailure, OtherCallsSlipInBesideASlowProbe) {
  constexpr int callers = 8;
  for (int round = 0; round < 50; ++round) {
    circuit.reset(clock.now());
    trip_and_wait();
    std::atomic<int> admitted = 0;
    std::barrier together{callers};
    std::vector<std::jthread> threads(callers);
    for (std::jthread& thread : threads) {
      thread = std::jthread{[&] {
        together.arrive_and_wait();
        admitted += circuit.ask(clock.now()) ? 1 : 0;
      }};
    }
    threads.clear();
    ASSERT_EQ(admitted, 1);
  }
}

TEST_F(KnownBreakerFailure, CallsFromBeforeTheTripAnnounceItAgainOrDecideTheProbe) {
  Call first{circuit, clock};
  Call second{circuit, clock};
  trip();
  first.finish(failure);
  clock.advance(10s);
  const Call probe{circuit, clock};
  second.finish(success);
  EXPECT_THAT(told, ElementsAre(open, half_open));
}

TEST_F(KnownBreakerFailure, LateFailuresLeaveACounterThatNeverTripsAgain) {
  for (int round = 0; round < 20; ++round) {
    const std::vector<Breaker::Permit> permits(7, circuit.ask(clock.now()).value());
    for (const Breaker::Permit& permit : permits) circuit.record(permit, failure, clock.now());
    ASSERT_EQ(state(), open);
    clock.advance(wait());
    call(success);
    ASSERT_EQ(circuit.status().breaker.consecutive, 0);
  }
}

TEST_F(KnownBreakerFailure, AListenerThatUsesItsBreakerDeadlocks) {
  std::function<void()> react;
  Circuit reentered{"test", {.consecutive = 1}, [&](const Circuit& self, BreakerState to) {
                      if (self.status().breaker.state == open) react();
                      told.push_back(to);
                    }};
  react = [&] { reentered.reset(clock.now()); };
  reentered.melt(clock.now());
  EXPECT_THAT(told, ElementsAre(open, closed));
}

TEST_F(KnownBreakerFailure, AnExponentialDelayOverflowsPastItsCap) {
  for (const Duration cap : {Duration{30s}, Duration::max()}) {
    Retries retries{{.longest_pause = cap, .jitter_percent = 0, .budget_reserve = 9}};
    for (const unsigned attempt : {40U, 64U, 1000U, UINT_MAX}) EXPECT_EQ(retries.after_failure(attempt), cap);
  }
}

TEST_F(KnownBreakerFailure, TheCooldownOnlyEverGrows) {
  trip();
  for (int probe = 0; probe < 1000; ++probe) {
    clock.advance(wait());
    call(failure);
  }
  EXPECT_EQ(wait(), 5min);
  clock.advance(wait());
  call(success);
  clock.advance(30s);
  trip();
  EXPECT_EQ(wait(), 10s);
}

using KnownPipelineFailure = test::PipelineRig;

TEST_F(KnownPipelineFailure, SomeOfManyPipelinesMissTheDrainAndKeepProducing) {
  constexpr int count = 100;
  SteadyClock clock;
  std::latch finished{count};
  boost::asio::thread_pool pool{4};
  const Stages<int> endless{.produce = [](std::size_t demand, std::vector<int>& out) { out.resize(demand); },
                            .process = [](int& /*message*/, Router& /*router*/) {}};
  std::vector<std::shared_ptr<Pipeline>> pipelines(count);
  for (auto& one : pipelines) {
    one = std::make_shared<Pipeline>(Context{pool.get_executor(), &clock}, PipelineSettings{}, endless);
    one->start([&] { finished.count_down(); });
  }
  for (const auto& one : pipelines) one->request_stop();
  finished.wait();
  pool.join();
  for (const auto& one : pipelines) EXPECT_EQ(one->topology().received, one->topology().settled[Outcome::filtered]);
}

TEST_F(KnownPipelineFailure, WhatALongPollFetchesDuringShutdownHasNoConsumer) {
  Mailbox<int> fetched{10};
  stages.produce = [&](std::size_t demand, std::vector<int>& out) { fetched.take(out, demand); };
  stages.finish = [&](std::vector<int>& out) {
    fetched.close();
    fetched.take(out);
  };
  start();
  int just_in_time = produced++;
  int too_late = 1;
  EXPECT_TRUE(fetched.try_send(just_in_time));
  drain();
  EXPECT_EQ(total[Outcome::stored], 1);
  EXPECT_FALSE(fetched.try_send(too_late));
}

TEST_F(KnownPipelineFailure, AcksFromTheLastFlushMissTheCheckpoint) {
  std::size_t checkpoint = 0;
  available = 25;
  pipeline = std::make_shared<Pipeline>(loop.context(), settings, stages);
  pipeline->start([&] { checkpoint = acknowledged.size(); });
  loop.settle();
  EXPECT_EQ(acknowledged.size(), 20);
  drain();
  EXPECT_EQ(checkpoint, 25);
}

TEST_F(KnownPipelineFailure, AnEarlierBatchsTimerReleasesANewBatch) {
  start();
  offer(1);
  loop.advance(900ms);
  offer(10);
  loop.advance(999ms);
  EXPECT_EQ(written.size(), 1);
  loop.advance(1ms);
  EXPECT_EQ(written.back(), (Written{{10}, Trigger::timeout}));
}

TEST_F(KnownPipelineFailure, BufferedMessagesStayInTheProducerAfterAConsumerComesBack) {
  stages.produce = [this](std::size_t /*demand*/, std::vector<int>& out) { produce(500, out); };
  down = true;
  start();
  offer(500);
  EXPECT_GT(pipeline->topology().stages.front().meter.in_flight, 400);
  down = false;
  loop.advance(2s);
  EXPECT_EQ(total[Outcome::stored], 500);
  EXPECT_EQ(written.front().items.front(), 0);
}

TEST_F(KnownPipelineFailure, FilteredAndFailedMessagesNeverReturnTheirCredit) {
  stages.process = [](int& message, Router& router) {
    if (message % 3 == 0) throw std::runtime_error{"bug"};
    if (message % 3 == 1) router.reject(message, "decode", "unreadable");
  };
  start();
  offer(3000);
  EXPECT_EQ(acknowledged.size(), 3000);
  EXPECT_EQ(pipeline->topology().stages.front().meter.demand, settings.max_demand);
}

}  // namespace
}  // namespace weir::runtime
