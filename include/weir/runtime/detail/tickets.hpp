#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weir/runtime/actor.hpp"
#include "weir/runtime/stages.hpp"

namespace weir::runtime::detail {

/// A message between the producer and its acknowledgement.
template <class Message>
struct Ticket {
  std::optional<Message> message;
  std::uint32_t number = 0;
  std::size_t partition = 0;
  std::size_t unsettled = 0;
  Tally tally;
};

/// Counts each message's records as they settle, and acknowledges the message after the last.
template <class Message, class Item>
class Tickets {
 public:
  explicit Tickets(const Stages<Message, Item>& stages) : stages_{stages} {}

  /// The ticket keeps its address until it is acknowledged.
  Ticket<Message>& open(Message&& message, std::size_t weight) {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(all_.size()));
      all_.push_back(std::make_unique<Ticket<Message>>(Ticket<Message>{.number = free_.back()}));
    }
    Ticket<Message>& ticket = *all_[free_.back()];
    free_.pop_back();
    ticket.message.emplace(std::move(message));
    ticket.unsettled = weight;
    ticket.tally = {};
    received_ += weight;
    return ticket;
  }

  void settle(std::uint32_t number, Outcome outcome, std::size_t records = 1) {
    Ticket<Message>& ticket = *all_[number];
    settled_[outcome] += records;
    ticket.tally[outcome] += records;
    ticket.unsettled -= records;
    if (ticket.unsettled > 0) return;
    try {
      if (stages_.acknowledge) stages_.acknowledge(std::move(*ticket.message), ticket.tally);
    } catch (...) {
      report("acknowledge", describe(std::current_exception()));
    }
    ticket.message.reset();
    free_.push_back(number);
  }

  void hand_back(const Ticket<Message>& ticket) { settle(ticket.number, Outcome::handed_back, ticket.unsettled); }

  void report(std::string_view stage, std::string_view error) const {
    if (stages_.on_error) stages_.on_error(stage, error);
  }

  [[nodiscard]] std::size_t in_flight() const { return all_.size() - free_.size(); }
  [[nodiscard]] std::uint64_t received() const { return received_; }
  [[nodiscard]] const Tally& settled() const { return settled_; }

 private:
  const Stages<Message, Item>& stages_;
  std::vector<std::unique_ptr<Ticket<Message>>> all_;
  std::vector<std::uint32_t> free_;
  std::uint64_t received_ = 0;
  Tally settled_;
};

/// Work lent to another thread. Whoever the phase names may touch its data: the pool while `working`, else the owner.
enum class Phase : std::uint8_t { idle, working, done };

}  // namespace weir::runtime::detail
