#include <thread>

#include <benchmark/benchmark.h>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

#include "weir/runtime/circuit.hpp"
#include "weir/runtime/pipeline.hpp"

namespace weir::runtime {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

constexpr std::int64_t messages_per_run = 2'000'000;

/// Each post is made by the one before, as an actor's messages to itself would be.
struct PostChain {
  asio::strand<asio::thread_pool::executor_type> strand;
  std::int64_t left = 0;

  void operator()() {
    if (--left > 0) asio::post(strand, *this);
  }
};

void bare_strand_post(benchmark::State& state) {
  while (state.KeepRunningBatch(messages_per_run)) {
    asio::thread_pool pool{static_cast<std::size_t>(state.range(0))};
    PostChain{.strand = asio::make_strand(pool), .left = messages_per_run}();
    pool.join();
  }
}

Task<> do_nothing(Batch<std::int64_t>& /*batch*/) { co_return; }

/// The time is for one message, from the producer to its acknowledgement.
void reference_topology(benchmark::State& state) {
  const PipelineSettings settings{
      .name = "reference",
      .concurrency = 20,
      .min_demand = 5,
      .max_demand = 20,
      .batchers = {{.name = "enrich", .concurrency = 4, .batch_size = 50, .batch_timeout = 500ms},
                   {.name = "index", .concurrency = 2, .batch_size = 100, .batch_timeout = 1s}}};
  while (state.KeepRunningBatch(messages_per_run)) {
    SteadyClock clock;
    asio::thread_pool pool{static_cast<std::size_t>(state.range(0))};
    std::int64_t produced = 0;
    std::uint64_t stored = 0;
    std::shared_ptr<Pipeline<std::int64_t>> pipeline;
    pipeline = std::make_shared<Pipeline<std::int64_t>>(
        Context{.executor = pool.get_executor(), .clock = &clock}, settings,
        Stages<std::int64_t, std::int64_t>{
            .produce =
                [&](std::size_t demand, std::vector<std::int64_t>& out) {
                  for (; demand > 0 && produced < messages_per_run; --demand) out.push_back(produced++);
                  if (demand > 0) pipeline->request_stop();
                },
            .process = [](std::int64_t& message,
                          Router<std::int64_t>& router) { router.send(message % 2 == 0 ? 0 : 1, message); },
            .batchers = {do_nothing, do_nothing},
            .acknowledge = [&](std::int64_t&& /*message*/, const Tally& tally) { stored += tally[Outcome::stored]; }});
    pipeline->start([&] { pool.stop(); });
    pool.join();
    if (stored != messages_per_run) state.SkipWithError("not every message was stored");
  }
}

/// One call: asking, and recording the result if it was let through.
template <class Guard>
void call_through(Guard& guard, benchmark::State& state) {
  const bool open = state.range(0) != 0;
  const TimePoint now{1h};
  for (int i = 0; open && i < 3; ++i) guard.melt(now);
  for ([[maybe_unused]] auto iteration : state) {
    const auto permit = guard.ask(now);
    if (permit.has_value() == open) return state.SkipWithError("the breaker is in the wrong state");
    if (permit) guard.record(*permit, CallResult::success, now);
  }
}

void breaker_call(benchmark::State& state) {
  Breaker breaker;
  call_through(breaker, state);
}

void circuit_call(benchmark::State& state) {
  // A process that has never had a second thread gets its locks for less.
  std::thread{[] {}}.join();
  Circuit circuit{"bench"};
  call_through(circuit, state);
}

BENCHMARK(bare_strand_post)->ArgName("threads")->Arg(1)->Arg(2)->MeasureProcessCPUTime()->UseRealTime();
BENCHMARK(reference_topology)->ArgName("threads")->Arg(1)->Arg(2)->Arg(4)->MeasureProcessCPUTime()->UseRealTime();
BENCHMARK(breaker_call)->ArgName("open")->Arg(0)->Arg(1);
BENCHMARK(circuit_call)->ArgName("open")->Arg(0)->Arg(1);

}  // namespace
}  // namespace weir::runtime

BENCHMARK_MAIN();
