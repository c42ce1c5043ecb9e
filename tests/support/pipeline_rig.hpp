#pragma once

#include <map>
#include <set>
#include <vector>

#include <gmock/gmock.h>

#include "support/event_loop.hpp"
#include "weir/runtime/pipeline.hpp"

namespace weir::test {

/// A pipeline of integers on the test's own thread and clock. Change `settings` and `stages`, then `start`.
class PipelineRig : public testing::Test {
 protected:
  using Pipeline = runtime::Pipeline<int, int>;
  using Batch = runtime::Batch<int>;
  using Router = runtime::Router<int>;

  struct Written {
    std::vector<int> items;
    runtime::Trigger trigger = runtime::Trigger::size;
    bool operator==(const Written&) const = default;
  };

  void start() {
    pipeline = std::make_shared<Pipeline>(loop.context(), settings, stages);
    pipeline->start();
    loop.settle();
  }

  void offer(int count) {
    available += count;
    pipeline->wake();
    loop.settle();
  }

  void drain() {
    pipeline->request_stop();
    loop.settle();
  }

  /// Whatever a test did, each message that was produced is acknowledged exactly once.
  void TearDown() override {
    if (!pipeline) return;
    pipeline->abandon();
    loop.settle();
    EXPECT_TRUE(pipeline->finished());
    EXPECT_EQ(std::ssize(acknowledged), produced);
    EXPECT_EQ(pipeline->topology().received, total.total());
    EXPECT_EQ(pipeline->failure().has_value(), meant_to_fail);
  }

  void produce(std::size_t demand, std::vector<int>& out) {
    demands.push_back(demand);
    for (; demand > 0 && produced < available; --demand) out.push_back(produced++);
  }

  runtime::Task<> write(Batch& batch) {
    if (down) throw std::runtime_error{"down"};
    Written seen{.trigger = batch.trigger};
    for (const auto& record : batch.records) {
      if (poison.contains(record.item)) throw runtime::Rejected{"poison"};
      seen.items.push_back(record.item);
    }
    written.push_back(seen);
    co_return;
  }

  runtime::Task<> bury(Batch& batch) {
    for (const auto& record : batch.records) buried.emplace(record.item, *record.failure);
    co_return;
  }

  void acknowledge(int message, const runtime::Tally& tally) {
    EXPECT_TRUE(acknowledged.insert(message).second) << message;
    total += tally;
  }

  EventLoop loop;
  runtime::PipelineSettings settings{
      .name = "test",
      .concurrency = 1,
      .min_demand = 5,
      .max_demand = 20,
      .batchers = {{.name = "store", .batch_size = 10, .batch_timeout = std::chrono::seconds{1}}}};
  runtime::Stages<int, int> stages{
      .produce = [this](std::size_t demand, std::vector<int>& out) { produce(demand, out); },
      .process = [](int& message, Router& router) { router.send(0, message); },
      .batchers = {[this](Batch& batch) { return write(batch); }},
      .bury = [this](Batch& batch) { return bury(batch); },
      .acknowledge = [this](int&& message, const runtime::Tally& tally) { acknowledge(message, tally); },
      .on_error = [this](auto stage, auto /*error*/) { failed_stages.emplace_back(stage); }};
  std::shared_ptr<Pipeline> pipeline;

  int available = 0;
  bool down = false;
  bool meant_to_fail = false;
  std::set<int> poison;

  int produced = 0;
  std::vector<std::size_t> demands;
  std::vector<Written> written;
  std::map<int, runtime::Failure> buried;
  std::set<int> acknowledged;
  runtime::Tally total;
  std::vector<std::string> failed_stages;
};

}  // namespace weir::test
