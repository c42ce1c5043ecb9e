#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>
#include <vector>

#include <boost/asio/post.hpp>

#include "weir/runtime/actor.hpp"
#include "weir/runtime/detail/batch_stage.hpp"
#include "weir/runtime/detail/gauges.hpp"
#include "weir/runtime/detail/processor.hpp"
#include "weir/runtime/detail/producer_stage.hpp"

namespace weir::runtime {

/// Producer → processors → batchers, driven by demand. The actor owns all state and lends work to the pool, so a
/// slow batch handler stops the processors, and they stop the producer. `request_stop` drains. All that is public may
/// be called from any thread, and from the stages.
template <class Message, class Item = Message>
class Pipeline final : public Actor {
 public:
  /// Throws `std::invalid_argument` for settings or stages that cannot work.
  Pipeline(const Context& context, const PipelineSettings& settings, Stages<Message, Item> stages)
      : Actor{context, "pipeline " + settings.name, {.max_restarts = 0}},
        settings_{validated(settings)},
        stages_{std::move(stages)},
        tickets_{stages_},
        producer_{settings_, stages_, tickets_},
        processors_(settings_.concurrency),
        placement_{settings_.in_place_below},
        gauges_{settings_, now()},
        reading_{gauges_.blank_reading()} {
    if (!stages_.produce || !stages_.process || stages_.batchers.size() != settings_.batchers.size()) {
      throw std::invalid_argument{"a pipeline needs produce, process, and one handler for each batcher"};
    }
    typename BatchStage::Wiring wiring{.pool = context.executor,
                                       .own_strand = strand(),
                                       .clock = context.clock,
                                       .in_place_below = settings_.in_place_below,
                                       .tickets = &tickets_};
    // Last in the list, so that it is driven after the stages that feed it.
    wiring.graveyard = &outlets_.emplace_back(wiring, dead_letter_batcher(), stages_.bury);
    wiring.partitioned = static_cast<bool>(stages_.partition);
    for (std::size_t i = settings_.batchers.size(); i-- > 0;) {
      outlets_.emplace_front(wiring, settings_.batchers[i], stages_.batchers[i]);
    }
  }

  /// Ends a drain that has run out of time: whatever no handler is working on is handed back.
  void abandon() {
    abandoned_ = true;
    request_stop();
  }

  /// Replaces the ceiling, or removes it.
  void set_rate(std::optional<Rate> rate) {
    if (rate) validate(*rate);
    boost::asio::post(strand(), [this, rate, self = shared_from_this()] {
      producer_.set_rate(rate);
      wake();
    });
  }

  [[nodiscard]] Topology topology() { return gauges_.read(now()); }

 private:
  using Processor = detail::Processor<Message, Item>;
  using BatchStage = detail::BatchStage<Message, Item>;
  using Phase = detail::Phase;

  /// Each yield may move the pipeline to another core, so it goes on for a while when it has work.
  static constexpr unsigned steps_per_turn = 64;

  Task<> run() override {
    for (unsigned steps = 1;; ++steps) {
      const TimePoint at = now();
      if (stopping()) producer_.finish(at);
      collect_processed(at);
      const TimePoint wake_at = abandoned_ ? hand_back(at) : drive(at);
      measure(at);
      if (producer_.exhausted() && tickets_.in_flight() == 0) break;
      // What the producer gave before it failed for good is sound, and is drained as usual.
      if (producer_.failure() && !stopping()) request_stop();
      const bool more = std::ranges::contains(processors_, Phase::done, &Processor::phase);
      if (more && steps % steps_per_turn != 0) continue;
      if (more) wake();
      co_await wait_until(wake_at);
    }
    if (const auto& failure = producer_.failure()) throw std::runtime_error{"the producer keeps failing: " + *failure};
  }

  void collect_processed(TimePoint at) {
    const auto forward = [&](Routed<Item>&& routed) {
      outlets_[routed.batcher].add(std::move(routed.record), routed.route, routed.partition, at);
    };
    for (Processor& processor : processors_) {
      if (processor.phase() != Phase::done) continue;
      placement_.observe(processor.cost());
      processor.end(tickets_, reading_.meters[detail::processor_stage], forward);
    }
  }

  TimePoint drive(TimePoint at) {
    const bool flush = producer_.exhausted() && held() == 0;
    TimePoint wake_at = never;
    for (BatchStage& outlet : outlets_) {
      if (flush) outlet.flush();
      wake_at = std::min(wake_at, outlet.drive(*this, at));
    }
    for (bool more = true; more;) {
      more = producer_.refill(demand(), at);
      for (std::size_t i = 0; i < processors_.size(); ++i)
        producer_.supply(i, demand_of(processors_[i]), processors_[i].held(), at);
    }
    if (std::ranges::none_of(outlets_, &BatchStage::full)) {
      for (Processor& processor : processors_) {
        if (processor.phase() == Phase::idle && !processor.held().empty()) lend(processor);
      }
    }
    return std::min(wake_at, producer_.wake_at(at));
  }

  std::size_t demand_of(Processor& processor) const {
    const std::size_t held = processor.held().size();
    return processor.phase() == Phase::idle && held <= settings_.min_demand ? settings_.max_demand - held : 0;
  }

  std::size_t demand() {
    std::size_t sum = 0;
    for (Processor& processor : processors_) sum += demand_of(processor);
    return sum;
  }

  std::size_t held() {
    std::size_t sum = 0;
    for (Processor& processor : processors_) sum += processor.held().size();
    return sum;
  }

  void lend(Processor& processor) {
    processor.begin(settings_.max_demand - settings_.min_demand);
    if (placement_.in_place()) {
      processor.work(stages_, *context().clock);
      return placement_.observe(processor.cost());
    }
    boost::asio::post(context().executor, [this, &processor, self = shared_from_this()] {
      processor.work(stages_, *context().clock);
      wake();
    });
  }

  TimePoint hand_back(TimePoint at) {
    producer_.finish(at);
    producer_.hand_back();
    for (Processor& processor : processors_) {
      if (processor.phase() != Phase::idle) continue;
      for (const auto* ticket : std::exchange(processor.held(), {})) tickets_.hand_back(*ticket);
    }
    for (BatchStage& outlet : outlets_) outlet.hand_back(at);
    return never;
  }

  void measure(TimePoint at) {
    using enum detail::StagePosition;
    auto& meters = reading_.meters;
    meters[producer_stage].in_flight = producer_.waiting();
    meters[producer_stage].errors = producer_.errors();
    meters[processor_stage].in_flight = held();
    meters[producer_stage].demand = meters[processor_stage].demand = demand();
    for (std::size_t i = 0; i < outlets_.size(); ++i) {
      meters[first_batch_stage + i] = outlets_[i].meter();
      reading_.blocked[first_batch_stage + i] = outlets_[i].full();
    }
    reading_.blocked[processor_stage] = std::ranges::any_of(outlets_, &BatchStage::full);
    reading_.blocked[rate_stage] = producer_.rate_limited(at);
    reading_.blocked[producer_stage] = meters[producer_stage].demand == 0 || producer_.congested();
    reading_.pace_setter = find_pace_setter();
    reading_.received = tickets_.received();
    reading_.settled = tickets_.settled();
    gauges_.publish(reading_, at);
  }

  /// A batcher whose workers are all busy counts before it is full, since a producer may be waiting for its acks.
  [[nodiscard]] std::size_t find_pace_setter() const {
    for (const auto holds_back : {&BatchStage::full, &BatchStage::all_busy}) {
      const auto found = std::ranges::find_if(outlets_, holds_back);
      if (found != outlets_.end())
        return detail::first_batch_stage + static_cast<std::size_t>(found - outlets_.begin());
    }
    if (reading_.blocked[detail::rate_stage]) return detail::rate_stage;
    return reading_.blocked[detail::producer_stage] ? detail::processor_stage : detail::producer_stage;
  }

  PipelineSettings settings_;
  Stages<Message, Item> stages_;
  detail::Tickets<Message, Item> tickets_;
  detail::ProducerStage<Message, Item> producer_;
  std::vector<Processor> processors_;
  std::deque<BatchStage> outlets_;
  detail::Placement placement_;
  detail::Gauges gauges_;
  detail::Gauges::Reading reading_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace weir::runtime
