#include "weir/runtime/actor.hpp"

#include <latch>

#include <boost/asio/thread_pool.hpp>
#include <gmock/gmock.h>

#include "support/event_loop.hpp"

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;

class Scripted final : public Actor {
 public:
  using Script = std::function<Task<>(Scripted&)>;
  using Actor::now;
  using Actor::sleep_until;
  using Actor::spawn;

  Scripted(const Context& context, Script script, RestartPolicy restart = {})
      : Actor{context, "scripted", restart}, script_{std::move(script)} {}

  int runs = 0;

 private:
  Task<> run() override {
    ++runs;
    return script_(*this);
  }

  Script script_;
};

Task<> fail(Scripted& /*self*/) {
  throw std::runtime_error{"broken"};
  co_return;
}

Task<> idle(Scripted& self) { return self.sleep_until(never); }

class ActorTest : public testing::Test {
 protected:
  void launch(const Scripted::Script& script) {
    actor = std::make_shared<Scripted>(loop.context(), script);
    actor->start();
    loop.settle();
  }

  void TearDown() override {
    actor->request_stop();
    loop.settle();
    EXPECT_TRUE(actor->finished());
  }

  test::EventLoop loop;
  std::shared_ptr<Scripted> actor;
};

TEST_F(ActorTest, IsRestartedAfterPausesThatDouble) {
  launch(fail);
  for (const Duration pause : {100ms, 200ms, 400ms}) {
    const int runs = actor->runs;
    loop.advance(pause - 1ms);
    EXPECT_EQ(actor->runs, runs);
    loop.advance(1ms);
    EXPECT_EQ(actor->runs, runs + 1);
  }
  EXPECT_THAT(loop.crashes, testing::Each("broken"));
}

TEST_F(ActorTest, IsRestartedWhenATaskThatItSpawnedThrows) {
  launch([](Scripted& self) {
    if (self.runs == 1) self.spawn(fail(self));
    return idle(self);
  });
  loop.advance(100ms);
  EXPECT_EQ(actor->runs, 2);
  EXPECT_THAT(loop.crashes, testing::ElementsAre("broken"));
}

TEST_F(ActorTest, GivesUpPastItsRestartLimit) {
  actor = std::make_shared<Scripted>(loop.context(), fail, RestartPolicy{.max_restarts = 2});
  actor->start();
  for (int i = 0; i < 10; ++i) loop.advance(200ms);
  EXPECT_EQ(actor->runs, 3);
  EXPECT_EQ(actor->failure(), "broken");
}

TEST_F(ActorTest, FinishesOnlyAfterWhatItSpawned) {
  const Signal gate{loop.executor(), loop.clock()};
  launch([&](Scripted& self) {
    self.spawn(gate.wait_until(never));
    return self.sleep_until(long_ago);
  });
  EXPECT_FALSE(actor->finished());
  gate.notify();
}

TEST(Actors, AllFinishWhenStartsAndStopsRace) {
  constexpr int count = 500;
  SteadyClock clock;
  std::latch finished{count};
  boost::asio::thread_pool pool{4};
  std::vector<std::shared_ptr<Scripted>> actors;
  for (int i = 0; i < count; ++i) {
    const auto& actor =
        actors.emplace_back(std::make_shared<Scripted>(Context{pool.get_executor(), &clock}, i % 3 == 0 ? fail : idle));
    if (i % 5 == 0) actor->request_stop();
    actor->start([&] { finished.count_down(); });
    actor->wake();
    actor->request_stop();
  }
  finished.wait();
  pool.stop();
  pool.join();
  EXPECT_TRUE(std::ranges::all_of(actors, [](const auto& actor) { return actor->finished() && actor->runs > 0; }));
}

}  // namespace
}  // namespace weir::runtime
