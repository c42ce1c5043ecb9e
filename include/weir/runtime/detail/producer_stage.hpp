#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "weir/runtime/detail/tickets.hpp"
#include "weir/runtime/pipeline_settings.hpp"

namespace weir::runtime::detail {

/// Turns demand into tickets, within the rate ceiling. What a producer gives beyond demand waits here, and so do the
/// messages of a busy partition; none is dropped.
template <class Message, class Item>
class ProducerStage {
 public:
  ProducerStage(const PipelineSettings& settings, const Stages<Message, Item>& stages, Tickets<Message, Item>& tickets)
      : stages_{stages},
        tickets_{tickets},
        queues_(stages.partition ? settings.concurrency : 1),
        capacity_{settings.concurrency * settings.max_demand},
        restarts_{settings.restart} {
    set_rate(settings.rate);
  }

  /// What has been sent already counts against the new ceiling too.
  void set_rate(std::optional<Rate> rate) {
    if (rate && limiter_) return limiter_->set_rate(*rate);
    limiter_ = rate ? std::optional{RateLimiter{*rate}} : std::nullopt;
  }

  /// Asks the producer for what the processors want. Returns whether it gave all that it was asked for.
  bool refill(std::size_t demand, TimePoint now) {
    // Messages that wait for a busy partition are no use to an idle one, but they do use up the common capacity.
    const std::size_t limit = std::min({stages_.partition ? waiting_ + demand : demand, capacity_, allowance(now)});
    if (finished_ || waiting_ >= limit || now < restart_at_) return false;
    collect([&] { stages_.produce(limit - waiting_, produced_); }, now);
    return waiting_ >= limit;
  }

  /// Adds up to `demand` waiting tickets to what a processor holds.
  void supply(std::size_t processor, std::size_t demand, std::vector<Ticket<Message>*>& held, TimePoint now) {
    auto& queue = queues_[processor % queues_.size()];
    if (queue.empty()) return;
    const std::size_t count = std::min({demand, queue.size(), allowance(now)});
    const auto end = queue.begin() + static_cast<std::ptrdiff_t>(count);
    held.insert(held.end(), queue.begin(), end);
    queue.erase(queue.begin(), end);
    waiting_ -= count;
    if (limiter_ && count > 0) limiter_->reserve(count, now);
  }

  void finish(TimePoint now) {
    if (std::exchange(finished_, true) || !stages_.finish) return;
    collect([&] { stages_.finish(produced_); }, now);
  }

  void hand_back() {
    for (auto& queue : queues_) {
      for (const Ticket<Message>* ticket : std::exchange(queue, {})) tickets_.hand_back(*ticket);
    }
    waiting_ = 0;
  }

  [[nodiscard]] bool exhausted() const { return finished_ && waiting_ == 0; }
  [[nodiscard]] bool rate_limited(TimePoint now) { return allowance(now) == 0; }
  /// It holds all that it may for partitions that are busy.
  [[nodiscard]] bool congested() const { return waiting_ >= capacity_; }
  [[nodiscard]] std::size_t waiting() const { return waiting_; }
  [[nodiscard]] std::uint64_t errors() const { return errors_; }
  /// The last error, once the restart limit has been passed.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

  [[nodiscard]] TimePoint wake_at(TimePoint now) {
    return std::min(restart_at_ > now ? restart_at_ : never,
                    limiter_ && rate_limited(now) ? limiter_->next_free(now) : never);
  }

 private:
  std::size_t allowance(TimePoint now) { return limiter_ ? limiter_->available(now) : capacity_; }

  template <class Produce>
  void collect(const Produce& produce, TimePoint now) {
    std::exception_ptr error;
    try {
      produce();
    } catch (...) {
      error = std::current_exception();
    }
    for (Message& message : produced_) admit(std::move(message), error);
    produced_.clear();
    if (!error) return;
    ++errors_;
    tickets_.report("producer", describe(error));
    restart_at_ = restarts_.after_crash(now).value_or(never);
    if (restart_at_ == never) failure_ = describe(error);
  }

  void admit(Message&& message, std::exception_ptr& error) {
    std::size_t weight = 1;
    std::optional<std::size_t> partition;
    try {
      if (stages_.weigh) weight = stages_.weigh(message);
      partition = stages_.partition ? stages_.partition(message) : 0;
    } catch (...) {
      error = std::current_exception();
    }
    Ticket<Message>& ticket = tickets_.open(std::move(message), weight);
    if (!partition) return tickets_.hand_back(ticket);
    ticket.partition = *partition;
    queues_[stages_.partition ? *partition % queues_.size() : 0].push_back(&ticket);
    ++waiting_;
  }

  const Stages<Message, Item>& stages_;
  Tickets<Message, Item>& tickets_;
  std::optional<RateLimiter> limiter_;
  std::vector<Message> produced_;
  /// One for each processor if there are partitions, and otherwise one for all.
  std::vector<std::deque<Ticket<Message>*>> queues_;
  std::size_t waiting_ = 0;
  std::size_t capacity_;
  RestartLimit restarts_;
  TimePoint restart_at_ = long_ago;
  std::uint64_t errors_ = 0;
  std::optional<std::string> failure_;
  bool finished_ = false;
};

}  // namespace weir::runtime::detail
