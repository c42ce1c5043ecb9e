#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include <boost/asio/thread_pool.hpp>

#include "support/event_loop.hpp"
#include "support/property.hpp"
#include "weir/runtime/pipeline.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using enum Outcome;
using test::pick;

constexpr std::size_t weight = 3;
constexpr std::size_t partitions = 5;

/// A source and a store whose every choice follows from a record's number, so that the right outcome is known.
/// Message n stands for records 3n to 3n+2.
class World {
 public:
  World(std::size_t messages, bool partitioned) : messages_{messages}, partitioned_{partitioned} {}

  static bool crashes(std::size_t message) { return message % 17 == 16; }

  static Outcome fate(std::size_t record) {
    if (crashes(record / weight)) return handed_back;
    if (record % 4 == 0) return filtered;
    return record % 23 == 1 || record % 29 == 2 ? dead : stored;
  }

  Stages<std::size_t> stages(std::size_t batchers) {
    Stages<std::size_t> made{
        .produce =
            [this](std::size_t demand, std::vector<std::size_t>& out) {
              while (demand-- > 0 && produced < messages_) out.push_back(produced++);
            },
        .weigh = [](std::size_t /*message*/) { return weight; },
        .process = [batchers](std::size_t& message, Router<std::size_t>& router) { route(message, router, batchers); },
        .batchers = {batchers, [this](Batch<std::size_t>& batch) { return write(batch); }},
        .bury = [this](Batch<std::size_t>& batch) { return write(batch); },
        .acknowledge =
            [this](std::size_t&& message, const Tally& tally) {
              acknowledged.emplace(message, tally);
              ++acknowledgements;
            }};
    if (partitioned_) made.partition = [](std::size_t message) { return message % partitions; };
    return made;
  }

  /// Every message is accounted for once, and each count is backed by a write.
  void check(const Topology& topology, bool abandoned) const {
    RC_ASSERT(acknowledgements == produced && acknowledged.size() == produced);
    RC_ASSERT(topology.received == produced * weight && topology.settled.total() == topology.received);
    RC_ASSERT(written_.size() == topology.settled[stored] + topology.settled[dead]);
    RC_ASSERT(!doubled_ && !(partitioned_ && disordered_));
    for (const auto& [record, outcome] : written_) RC_ASSERT(outcome == fate(record));
    for (const auto& [message, tally] : acknowledged) {
      Tally expected;
      for (std::size_t i = 0; i < weight; ++i) ++expected[fate((message * weight) + i)];
      RC_ASSERT(tally.total() == weight);
      for (const Outcome outcome : all_outcomes) RC_ASSERT(abandoned || tally[outcome] == expected[outcome]);
    }
  }

  std::atomic<bool> stalled = false;
  std::atomic<std::size_t> produced = 0;
  std::atomic<std::size_t> acknowledgements = 0;
  std::map<std::size_t, Tally> acknowledged;

 private:
  static void route(std::size_t message, Router<std::size_t>& router, std::size_t batchers) {
    for (std::size_t record = message * weight; record < (message + 1) * weight; ++record) {
      if (record % 4 == 0) continue;
      if (record % 23 == 1) {
        router.reject(record, "decode", "unreadable");
      } else {
        router.send(message % partitions % batchers, record,
                    {.key = message % partitions % 3, .flush = record % 31 == 0});
      }
    }
    if (crashes(message)) throw std::runtime_error{"bug"};
  }

  Task<> write(Batch<std::size_t>& batch) {
    const std::scoped_lock lock{mutex_};
    if (stalled || ++writes_ % 11 == 0) throw std::runtime_error{"down"};
    for (const auto& record : batch.records) {
      if (!record.failure && record.item % 29 == 2) throw Rejected{"poison"};
    }
    for (const auto& record : batch.records) {
      doubled_ |= !written_.emplace(record.item, record.outcome).second;
      if (!record.failure)
        disordered_ |= std::exchange(last_.at(record.item / weight % partitions), record.item) > record.item;
    }
    co_return;
  }

  std::size_t messages_;
  bool partitioned_;
  std::mutex mutex_;
  unsigned writes_ = 0;
  std::map<std::size_t, Outcome> written_;
  std::array<std::size_t, partitions> last_{};
  bool doubled_ = false;
  bool disordered_ = false;
};

PipelineSettings any_settings() {
  PipelineSettings settings{.concurrency = pick<std::size_t>(1, 6), .max_demand = pick<std::size_t>(1, 12)};
  settings.min_demand = pick<std::size_t>(0, settings.max_demand - 1);
  settings.in_place_below *= pick(0, 1);
  settings.batchers.resize(pick<std::size_t>(1, 3));
  for (BatcherSettings& batcher : settings.batchers) {
    batcher = {.concurrency = pick<std::size_t>(1, 4),
               .batch_size = pick<std::size_t>(1, 20),
               .batch_timeout = pick(1, 50) * 1ms,
               .max_open_batches = pick<std::size_t>(1, 4)};
  }
  return settings;
}

TEST(PipelineModel, EveryRecordIsSettledOnceAndAStalledWriterPinsNoMoreThanTheBound) {
  test::expect_property(300, [] {
    const PipelineSettings settings = any_settings();
    const auto messages = pick<std::size_t>(0, 1500);
    test::EventLoop loop;
    World world{messages, pick(0, 1) == 1};
    const auto pipeline =
        std::make_shared<Pipeline<std::size_t>>(loop.context(), settings, world.stages(settings.batchers.size()));
    pipeline->start();
    std::uint64_t most_in_flight = 0;
    for (int step = pick(0, 30); step > 0; --step) {
      world.stalled = pick(0, 1) == 1;
      loop.advance(pick(0, 500) * 1ms);
      const Topology topology = pipeline->topology();
      most_in_flight = std::max(most_in_flight, topology.received - topology.settled.total());
    }
    const bool abandoned = pick(0, 2) == 0;
    world.stalled = abandoned;
    for (int step = 0; step < 10'000 && !abandoned && world.produced < messages; ++step) loop.advance(2s);
    pipeline->request_stop();
    if (abandoned) pipeline->abandon();
    for (int step = 0; step < 10'000 && !pipeline->finished(); ++step) loop.advance(2s);

    RC_ASSERT(pipeline->finished() && (abandoned || world.produced == messages));
    RC_ASSERT(most_in_flight <= records_in_flight_bound(settings, weight));
    world.check(pipeline->topology(), abandoned);
  });
}

TEST(PipelineModel, TheSameHoldsOnManyThreads) {
  test::expect_property(60, [] {
    const PipelineSettings settings = any_settings();
    const auto stop_after = pick<std::size_t>(0, 2000);
    const bool abandoned = pick(0, 2) == 0;
    ManualClock clock;
    boost::asio::thread_pool pool{4};
    World world{SIZE_MAX, pick(0, 1) == 1};
    const auto pipeline = std::make_shared<Pipeline<std::size_t>>(Context{pool.get_executor(), &clock}, settings,
                                                                  world.stages(settings.batchers.size()));
    pipeline->start();
    std::uint64_t most_in_flight = 0;
    for (unsigned step = 0; !pipeline->finished(); ++step, std::this_thread::yield()) {
      world.stalled = step % 64 < 16;
      clock.advance(500ms);
      const Topology topology = pipeline->topology();
      most_in_flight = std::max(most_in_flight, topology.received - topology.settled.total());
      if (world.produced >= stop_after) pipeline->request_stop();
      if (world.produced >= stop_after && abandoned) pipeline->abandon();
    }
    pool.join();
    RC_ASSERT(most_in_flight <= records_in_flight_bound(settings, weight));
    world.check(pipeline->topology(), abandoned);
  });
}

}  // namespace
}  // namespace weir::runtime
