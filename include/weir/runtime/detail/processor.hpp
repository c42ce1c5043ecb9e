#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "weir/runtime/detail/tickets.hpp"

namespace weir::runtime::detail {

/// One processor: the messages it holds, and what it made of the last chunk of them.
template <class Message, class Item>
class Processor {
 public:
  [[nodiscard]] Phase phase() const { return phase_.load(std::memory_order_acquire); }
  /// The owner may read this at any time, and change it while the processor is idle.
  [[nodiscard]] std::vector<Ticket<Message>*>& held() { return held_; }

  /// What the last chunk took.
  [[nodiscard]] Duration cost() const { return cost_; }

  void begin(std::size_t chunk_limit) {
    verdicts_.resize(std::min(held_.size(), chunk_limit));
    phase_.store(Phase::working, std::memory_order_relaxed);
  }

  /// Runs on any thread.
  void work(const Stages<Message, Item>& stages, const Clock& clock) {
    const TimePoint began = clock.now();
    const std::optional<std::string> unprepared = prepare(stages);
    for (std::size_t i = 0; i < verdicts_.size(); ++i) {
      Ticket<Message>& ticket = *held_[i];
      std::optional<std::size_t> unrouted;
      if (!unprepared) unrouted = attempt(ticket, stages, stages.process);
      verdicts_[i] = unrouted ? Verdict{.outcome = Outcome::filtered, .records = *unrouted}
                              : fail(ticket, stages, unprepared ? *unprepared : errors_.back());
    }
    cost_ = clock.now() - began;
    phase_.store(Phase::done, std::memory_order_release);
  }

  /// Settles what was not routed, and gives each routed record to `forward`.
  template <class Forward>
  void end(Tickets<Message, Item>& tickets, StageMeter& meter, const Forward& forward) {
    meter.latency.add(cost_);
    meter.errors += errors_.size();
    for (const std::string& error : errors_) tickets.report("processors", error);
    for (std::size_t i = 0; i < verdicts_.size(); ++i) {
      const auto [outcome, records] = verdicts_[i];
      if (records > 0 || held_[i]->unsettled == 0) tickets.settle(held_[i]->number, outcome, records);
    }
    for (Routed<Item>& routed : routed_) forward(std::move(routed));
    held_.erase(held_.begin(), held_.begin() + std::ssize(verdicts_));
    routed_.clear();
    errors_.clear();
    phase_.store(Phase::idle, std::memory_order_relaxed);
  }

 private:
  /// What became of the part of a message that went to no batcher.
  struct Verdict {
    Outcome outcome = Outcome::filtered;
    std::size_t records = 0;
  };

  /// Returns the error, if there was one.
  std::optional<std::string> prepare(const Stages<Message, Item>& stages) {
    if (!stages.prepare) return std::nullopt;
    try {
      std::vector<Message*> chunk(verdicts_.size());
      for (std::size_t i = 0; i < chunk.size(); ++i) chunk[i] = &*held_[i]->message;
      stages.prepare(chunk);
      return std::nullopt;
    } catch (...) {
      return errors_.emplace_back(describe(std::current_exception()));
    }
  }

  /// Returns how many records were not routed, or nothing if `handle` threw.
  template <class Handle>
  std::optional<std::size_t> attempt(Ticket<Message>& ticket, const Stages<Message, Item>& stages,
                                     const Handle& handle) {
    const auto routed_before = std::ssize(routed_);
    try {
      Router<Item> router{routed_, {ticket.number, ticket.unsettled, ticket.partition}, stages.batchers.size()};
      handle(*ticket.message, router);
      return router.unrouted();
    } catch (...) {
      routed_.erase(routed_.begin() + routed_before, routed_.end());
      errors_.push_back(describe(std::current_exception()));
      return std::nullopt;
    }
  }

  Verdict fail(Ticket<Message>& ticket, const Stages<Message, Item>& stages, const std::string& error) {
    const auto handle = [&](Message& message, Router<Item>& router) {
      if (stages.on_failure) stages.on_failure(message, error, router);
    };
    return {.outcome = Outcome::handed_back, .records = attempt(ticket, stages, handle).value_or(ticket.unsettled)};
  }

  std::atomic<Phase> phase_ = Phase::idle;
  Duration cost_{};
  std::vector<Ticket<Message>*> held_;
  std::vector<Verdict> verdicts_;
  std::vector<Routed<Item>> routed_;
  std::vector<std::string> errors_;
};

}  // namespace weir::runtime::detail
