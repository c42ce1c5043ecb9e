#pragma once

#include <algorithm>
#include <atomic>
#include <iterator>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/strand.hpp>

#include "weir/runtime/batcher.hpp"
#include "weir/runtime/detail/placement.hpp"
#include "weir/runtime/detail/tickets.hpp"

namespace weir::runtime::detail {

/// One batcher and its workers. It retries a deferred batch, and halves a rejected one down to the record at fault.
template <class Message, class Item>
class BatchStage {
 public:
  struct Wiring {
    boost::asio::any_io_executor pool;
    boost::asio::any_io_executor own_strand;
    const Clock* clock = nullptr;
    Duration in_place_below{};
    Tickets<Message, Item>* tickets = nullptr;
    bool partitioned = false;
    /// Null in the stage for dead letters, which therefore only ever retries.
    BatchStage* graveyard = nullptr;
  };

  BatchStage(const Wiring& wiring, const BatcherSettings& settings, const BatchHandler<Item>& handler)
      : batcher_{settings},
        handler_{handler},
        own_strand_{wiring.own_strand},
        clock_{*wiring.clock},
        placement_{wiring.in_place_below},
        tickets_{*wiring.tickets},
        partitioned_{wiring.partitioned},
        graveyard_{wiring.graveyard},
        retries_{settings.retry},
        workers_(settings.concurrency) {
    for (Worker& worker : workers_) worker.strand = boost::asio::make_strand(wiring.pool);
  }

  void add(Record<Item>&& record, Route route, std::size_t partition, TimePoint now) {
    if (!handler_) return tickets_.settle(record.ticket, Outcome::handed_back);
    ++meter_.in_flight;
    batcher_.add(std::move(record), route, partitioned_ ? partition % workers_.size() : 0, now);
  }

  void flush() { batcher_.flush(); }

  /// Returns when it next needs to be driven. A worker that finishes wakes `owner`.
  TimePoint drive(Actor& owner, TimePoint now) {
    batcher_.close_if_due(now);
    TimePoint wake_at = batcher_.deadline();
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      Worker& worker = workers_[i];
      // Work that is done in place leaves the worker free for more at once.
      while (is_free(worker, now) && (!worker.batches.empty() || assign(i))) {
        if (now < worker.retry_at) {
          wake_at = std::min(wake_at, worker.retry_at);
          break;
        }
        lend(worker, owner);
      }
    }
    meter_.demand = batcher_.room();
    return wake_at;
  }

  /// Gives up everything that no handler is working on.
  void hand_back(TimePoint now) {
    for (Worker& worker : workers_) {
      if (!is_free(worker, now)) continue;
      for (const Batch<Item>& batch : std::exchange(worker.batches, {})) hand_back(batch);
    }
    batcher_.flush();
    while (const auto batch = batcher_.take()) hand_back(*batch);
  }

  [[nodiscard]] bool full() const { return batcher_.full(); }
  [[nodiscard]] bool all_busy() const {
    return std::ranges::none_of(workers_, [](const Worker& worker) { return worker.batches.empty(); });
  }
  [[nodiscard]] const BatcherSettings& settings() const { return batcher_.settings(); }
  [[nodiscard]] const StageMeter& meter() const { return meter_; }

 private:
  struct Worker {
    boost::asio::any_io_executor strand;
    std::atomic<Phase> phase = Phase::idle;
    /// The last is the current one; those before it are halves that wait their turn.
    std::vector<Batch<Item>> batches;
    /// The current batch's tickets, which stay here whatever a handler does to its records.
    std::vector<std::uint32_t> tickets;
    std::exception_ptr error;
    unsigned deferrals = 0;
    Duration cost{};
    TimePoint retry_at = long_ago;
  };

  Task<> handle(Worker* worker, std::shared_ptr<Actor> owner) {
    const TimePoint began = clock_.now();
    try {
      co_await handler_(worker->batches.back());
    } catch (...) {
      worker->error = std::current_exception();
    }
    worker->cost = clock_.now() - began;
    worker->phase = Phase::done;
    owner->wake();
  }

  bool assign(std::size_t worker) {
    auto batch = batcher_.take(partitioned_ ? std::optional{worker} : std::nullopt);
    if (!batch) return false;
    meter_.batch_sizes.add(batch->records.size());
    ++meter_.triggers.at(static_cast<std::size_t>(batch->trigger));
    workers_[worker].batches.push_back(std::move(*batch));
    return true;
  }

  void lend(Worker& worker, Actor& owner) {
    Batch<Item>& batch = worker.batches.back();
    worker.tickets.resize(batch.records.size());
    std::ranges::transform(batch.records, worker.tickets.begin(), &Record<Item>::ticket);
    worker.phase = Phase::working;
    boost::asio::co_spawn(placement_.in_place() ? own_strand_ : worker.strand,
                          handle(&worker, owner.shared_from_this()), boost::asio::detached);
  }

  bool is_free(Worker& worker, TimePoint now) {
    const Phase phase = worker.phase;
    if (phase == Phase::done) conclude(worker, now);
    return phase != Phase::working;
  }

  void conclude(Worker& worker, TimePoint now) {
    worker.phase = Phase::idle;
    meter_.latency.add(worker.cost);
    placement_.observe(worker.cost);
    const std::exception_ptr error = std::exchange(worker.error, nullptr);
    const bool intact = worker.batches.back().records.size() == worker.tickets.size();
    if (error) void_attempt(worker.batches.back());
    const bool rejected = error && graveyard_ != nullptr && is_rejection(error);
    if (intact && error && !rejected && defer(worker, error, now)) return;

    worker.deferrals = 0;
    Batch<Item> batch = std::move(worker.batches.back());
    worker.batches.pop_back();
    if (!intact) {
      report("the handler changed the number of its records");
      for (const std::uint32_t ticket : worker.tickets) settle(ticket, Outcome::handed_back);
    } else if (rejected && batch.records.size() > 1) {
      halve(std::move(batch), worker);
    } else {
      settle(batch, error, now);
      batcher_.recycle(std::move(batch));
    }
  }

  /// What a handler said of its records counts only if it returned.
  void void_attempt(Batch<Item>& batch) const {
    ++batch.failures;
    for (Record<Item>& record : batch.records) {
      record.outcome = graveyard_ != nullptr ? Outcome::stored : Outcome::dead;
      if (graveyard_ != nullptr) record.failure.reset();
    }
  }

  /// Returns false if the batch has had all its attempts.
  bool defer(Worker& worker, const std::exception_ptr& error, TimePoint now) {
    report(describe(error));
    const std::optional<Duration> pause = retries_.after_failure(++worker.deferrals);
    if (pause) worker.retry_at = now + *pause;
    return pause.has_value();
  }

  static void halve(Batch<Item> batch, Worker& worker) {
    std::vector<Record<Item>> records = std::exchange(batch.records, {});
    const auto middle = records.begin() + (std::ssize(records) / 2);
    for (const auto& [begin, end] : {std::pair{middle, records.end()}, std::pair{records.begin(), middle}}) {
      worker.batches.push_back({.records = {std::make_move_iterator(begin), std::make_move_iterator(end)},
                                .trigger = batch.trigger,
                                .key = batch.key,
                                .partition = batch.partition,
                                .failures = batch.failures});
    }
  }

  /// With an error, every record has failed for good.
  void settle(Batch<Item>& batch, const std::exception_ptr& error, TimePoint now) {
    if (!error) retries_.after_success();
    for (Record<Item>& record : batch.records) {
      if (error) record.reject(describe(error));
      if (graveyard_ == nullptr || !record.failure) {
        settle(record.ticket, record.outcome);
        continue;
      }
      record.outcome = Outcome::dead;
      record.failure->stage = settings().name;
      record.failure->attempts = batch.failures + (error ? 0 : 1);
      --meter_.in_flight;
      graveyard_->add(std::move(record), {}, 0, now);
    }
  }

  void settle(std::uint32_t ticket, Outcome outcome) {
    --meter_.in_flight;
    tickets_.settle(ticket, outcome);
  }

  void hand_back(const Batch<Item>& batch) {
    for (const Record<Item>& record : batch.records) settle(record.ticket, Outcome::handed_back);
  }

  void report(std::string_view error) {
    ++meter_.errors;
    tickets_.report(settings().name, error);
  }

  Batcher<Item> batcher_;
  const BatchHandler<Item>& handler_;
  boost::asio::any_io_executor own_strand_;
  const Clock& clock_;
  Placement placement_;
  Tickets<Message, Item>& tickets_;
  bool partitioned_;
  BatchStage* graveyard_;
  Retries retries_;
  std::vector<Worker> workers_;
  StageMeter meter_;
};

}  // namespace weir::runtime::detail
