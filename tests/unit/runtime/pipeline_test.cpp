#include "support/pipeline_rig.hpp"
#include "weir/runtime/call.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using enum Outcome;
using testing::ElementsAre;
using PipelineTest = test::PipelineRig;

TEST_F(PipelineTest, AProcessorAsksForMaxDemandAndTopsUpAtMinDemand) {
  available = 65;
  start();
  demands.resize(4);
  EXPECT_THAT(demands, ElementsAre(20, 15, 15, 15));
}

TEST_F(PipelineTest, ABatchLeavesWhenFullOrWhenItsFirstRecordHasWaitedLongEnough) {
  start();
  offer(11);
  loop.advance(600ms);
  offer(1);
  loop.advance(399ms);
  EXPECT_THAT(written, ElementsAre(Written{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, Trigger::size}));
  loop.advance(1ms);
  EXPECT_EQ(written.back(), (Written{{10, 11}, Trigger::timeout}));
}

TEST_F(PipelineTest, AMessageIsAcknowledgedOnlyWhenAllItsRecordsAreSettled) {
  stages.weigh = [](int /*message*/) { return 100; };
  stages.process = [](int& /*message*/, Router& router) {
    router.send(0, 1);
    router.reject(2, "decode", "unreadable");
  };
  start();
  offer(1);
  EXPECT_EQ(buried.at(2).stage, "decode");
  EXPECT_TRUE(acknowledged.empty());
  loop.advance(1s);
  EXPECT_EQ(std::tuple(total[stored], total[dead], total[filtered]), std::tuple(1, 1, 98));
}

TEST_F(PipelineTest, ARejectedRecordIsFoundByHalvingAndTheRestGoesThrough) {
  poison = {3, 4, 17};
  start();
  offer(20);
  EXPECT_THAT(buried, ElementsAre(testing::Key(3), testing::Key(4), testing::Key(17)));
  EXPECT_EQ(buried.at(3).stage, "store");
  EXPECT_EQ(buried.at(3).error, "poison");
  EXPECT_EQ(std::tuple(total[stored], total[dead]), std::tuple(17, 3));
}

TEST_F(PipelineTest, AnOutageDefersWithoutLimitAndStopsTheProducer) {
  down = true;
  available = 10'000;
  start();
  for (int i = 0; i < 1000; ++i) loop.advance(1min);
  EXPECT_LE(produced, records_in_flight_bound(settings));
  EXPECT_TRUE(acknowledged.empty());
  down = false;
  loop.advance(2s);
  EXPECT_EQ(total[stored], 10'000);
}

TEST_F(PipelineTest, AProcessorThatThrowsCostsOnlyItsMessage) {
  stages.process = [](int& message, Router& router) {
    router.send(0, message);
    if (message == 1) throw std::runtime_error{"bug"};
  };
  start();
  offer(3);
  drain();
  EXPECT_THAT(written, ElementsAre(Written{{0, 2}, Trigger::flush}));
  EXPECT_EQ(total[handed_back], 1);
  EXPECT_THAT(failed_stages, ElementsAre("processors"));
}

TEST_F(PipelineTest, TheRateCeilingHoldsAtTheProducer) {
  settings.rate = Rate{.count = 7, .period = 1s};
  available = 100;
  start();
  loop.advance(999ms);
  EXPECT_EQ(produced, 7);
  loop.advance(1ms);
  EXPECT_EQ(produced, 14);
}

TEST_F(PipelineTest, ADrainTakesTheLastMessagesAndFlushesAtOnce) {
  stages.finish = [this](std::vector<int>& out) { out.push_back(produced++); };
  start();
  offer(2);
  available = 1000;
  drain();
  EXPECT_TRUE(pipeline->finished());
  EXPECT_THAT(written, ElementsAre(Written{{0, 1, 2}, Trigger::flush}));
}

TEST_F(PipelineTest, ADrainThatRunsOutOfTimeHandsTheRestBack) {
  down = true;
  start();
  offer(45);
  drain();
  EXPECT_FALSE(pipeline->finished());
  pipeline->abandon();
  loop.settle();
  EXPECT_EQ(total[handed_back], produced);
}

TEST_F(PipelineTest, PrepareSeesEachChunkAndItsFailureIsTheWholeChunks) {
  std::vector<std::size_t> chunks;
  stages.prepare = [&](std::span<int* const> chunk) {
    chunks.push_back(chunk.size());
    if (*chunk.front() == 15) throw std::runtime_error{"no look-up"};
    for (int* message : chunk) *message += 100;
  };
  stages.on_failure = [](int& message, const std::string& error, Router& router) {
    if (message != 19) router.reject(message, "prepare", error);
  };
  start();
  offer(20);
  drain();
  EXPECT_THAT(chunks, ElementsAre(15, 5));
  EXPECT_EQ(written.front().items.front(), 100);
  EXPECT_EQ(buried.at(15).error, "no look-up");
  EXPECT_EQ(std::tuple(total[stored], total[dead], total[handed_back]), std::tuple(15, 4, 1));
}

TEST_F(PipelineTest, RecordsGoToTheirBatcherAndAnUnknownOneFailsOnlyItsMessage) {
  settings.batchers.push_back({.name = "second", .batch_size = 2});
  stages.batchers.push_back(stages.batchers.front());
  stages.process = [](int& message, Router& router) { router.send(static_cast<std::size_t>(message % 3), message); };
  start();
  offer(6);
  drain();
  EXPECT_THAT(written, ElementsAre(Written{{1, 4}, Trigger::size}, Written{{0, 3}, Trigger::flush}));
  EXPECT_EQ(total[handed_back], 2);
}

TEST_F(PipelineTest, EachKeyHasItsOwnBatchAndTheirNumberIsCapped) {
  settings.batchers[0].max_open_batches = 2;
  stages.process = [](int& message, Router& router) {
    router.send(0, message, {.key = static_cast<std::uint64_t>(message == 4 ? 2 : message % 2)});
  };
  start();
  offer(4);
  EXPECT_TRUE(written.empty());
  offer(1);
  loop.advance(1s);
  EXPECT_THAT(written, ElementsAre(Written{{0, 2}, Trigger::flush}, Written{{1, 3}, Trigger::timeout},
                                   Written{{4}, Trigger::timeout}));
}

TEST_F(PipelineTest, AFlushRecordReleasesItsBatchAtOnce) {
  stages.process = [](int& message, Router& router) { router.send(0, message, {.flush = message == 2}); };
  start();
  offer(4);
  EXPECT_THAT(written, ElementsAre(Written{{0, 1, 2}, Trigger::flush}));
}

TEST_F(PipelineTest, ACustomSizeNeverOvershootsUnlessOneRecordDoes) {
  stages.process = [](int& message, Router& router) { router.send(0, message, {.size = message == 4 ? 99U : 4U}); };
  start();
  offer(5);
  EXPECT_THAT(written, ElementsAre(Written{{0, 1}}, Written{{2, 3}}, Written{{4}}));
}

TEST_F(PipelineTest, AHandlerCanRejectRecordsOneByOne) {
  stages.batchers[0] = [](Batch& batch) -> Task<> {
    batch.records[1].reject("odd");
    batch.records[2].outcome = duplicate;
    co_return;
  };
  start();
  offer(10);
  EXPECT_EQ(buried.at(1).stage, "store");
  EXPECT_EQ(std::tuple(total[stored], total[duplicate], total[dead]), std::tuple(8, 1, 1));
}

TEST_F(PipelineTest, TheVerdictsOfAFailedAttemptDoNotCount) {
  stages.batchers[0] = [](Batch& batch) -> Task<> {
    if (batch.failures > 0) co_return;
    batch.records[1].reject("odd");
    batch.records[2].outcome = duplicate;
    throw std::runtime_error{"the commit failed"};
  };
  start();
  offer(10);
  loop.advance(1s);
  EXPECT_EQ(total[stored], 10);
}

TEST_F(PipelineTest, FindingARejectedRecordOpensNoBreaker) {
  Circuit circuit{"store"};
  stages.batchers[0] = [&](Batch& batch) { return run(circuit, loop.clock(), [&] { return write(batch); }); };
  poison = {0};
  start();
  offer(10);
  EXPECT_EQ(std::tuple(total[stored], total[dead]), std::tuple(9, 1));
}

TEST_F(PipelineTest, MessagesThatWaitForTheirPartitionCountAgainstTheCeiling) {
  settings.concurrency = 20;
  settings.rate = Rate{.count = 50, .period = 1s};
  stages.partition = [](int /*message*/) { return 0; };
  start();
  offer(1000);
  EXPECT_EQ(produced, 50);
}

TEST_F(PipelineTest, RecordsThatAHandlerLosesAreHandedBack) {
  stages.batchers[0] = [](Batch& batch) -> Task<> {
    batch.records.pop_back();
    co_return;
  };
  start();
  offer(10);
  EXPECT_EQ(total[handed_back], 10);
}

TEST_F(PipelineTest, ABatchThatHasUsedUpItsAttemptsIsDead) {
  settings.batchers[0].retry.max_attempts = 3;
  down = true;
  start();
  offer(10);
  for (int i = 0; i < 5; ++i) loop.advance(1s);
  EXPECT_EQ(total[dead], 10);
  EXPECT_EQ(buried.at(0).attempts, 3);
}

TEST_F(PipelineTest, AnAcknowledgementThatThrowsCostsNoOther) {
  stages.acknowledge = [this](int&& message, const Tally& tally) {
    acknowledge(message, tally);
    throw std::runtime_error{"bug"};
  };
  start();
  offer(30);
  EXPECT_EQ(total[stored], 30);
}

TEST_F(PipelineTest, OutputFarBeyondDemandIsKeptNotDropped) {
  stages.produce = [this](std::size_t /*demand*/, std::vector<int>& out) { produce(15'000, out); };
  start();
  offer(15'000);
  EXPECT_EQ(total[stored], 15'000);
}

TEST_F(PipelineTest, AProducerThatKeepsThrowingEndsItsPipelineAfterADrain) {
  meant_to_fail = true;
  stages.produce = [this](std::size_t /*demand*/, std::vector<int>& out) {
    out.push_back(produced++);
    throw std::runtime_error{"broken"};
  };
  start();
  for (int i = 0; i < 10; ++i) loop.advance(100ms);
  EXPECT_EQ(pipeline->failure(), "the producer keeps failing: broken");
  EXPECT_EQ(total[stored], 4);
}

TEST_F(PipelineTest, TheRateCeilingHoldsAcrossABoundaryAndChangesWhileRunning) {
  settings.rate = Rate{.count = 5, .period = 500ms};
  start();
  loop.advance(490ms);
  offer(100);
  loop.advance(499ms);
  EXPECT_EQ(produced, 5);
  pipeline->set_rate(Rate{.count = 8, .period = 500ms});
  loop.settle();
  EXPECT_EQ(produced, 8);
  pipeline->set_rate(std::nullopt);
  loop.settle();
  EXPECT_EQ(produced, 100);
}

TEST_F(PipelineTest, TheTopologyNamesTheStageThatSetsThePace) {
  start();
  const auto pace_over_a_second = [this] {
    const Topology before = pipeline->topology();
    loop.advance(1s);
    return pipeline->topology().pace_setter(before).name;
  };
  EXPECT_EQ(pace_over_a_second(), "producer");
  down = true;
  offer(1000);
  EXPECT_EQ(pace_over_a_second(), "store");
  const Topology stalled = pipeline->topology();
  const StageMeter& processors = stalled.stages.at(2).meter;
  const StageMeter& store = stalled.stages.at(3).meter;
  EXPECT_EQ(processors.blocked, 1s);
  EXPECT_EQ(processors.in_flight + store.in_flight, produced);
  EXPECT_EQ(store.demand, 0);
  EXPECT_EQ(store.triggers.front(), 1);
  EXPECT_EQ(store.batch_sizes.sum, 10);

  down = false;
  pipeline->set_rate(Rate{.count = 10, .period = 1min});
  loop.advance(2s);
  EXPECT_EQ(pace_over_a_second(), "rate");
}

TEST(Placement, OnlyWorkThatKeepsBeingQuickStaysInPlace) {
  detail::Placement placement{20us};
  placement.observe(1us);
  EXPECT_FALSE(placement.in_place());
  for (int i = 0; i < 20; ++i) placement.observe(19us);
  EXPECT_TRUE(placement.in_place());
  placement.observe(20us);
  EXPECT_FALSE(placement.in_place());
}

TEST_F(PipelineTest, SettingsThatCannotWorkAreRefusedAtTheStart) {
  settings.min_demand = settings.max_demand;
  EXPECT_THROW(start(), std::invalid_argument);
}

}  // namespace
}  // namespace weir::runtime
