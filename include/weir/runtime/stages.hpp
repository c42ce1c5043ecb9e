#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "weir/runtime/record.hpp"
#include "weir/runtime/rejected.hpp"
#include "weir/runtime/signal.hpp"
#include "weir/runtime/topology.hpp"

namespace weir::runtime {

/// How a record is to be batched.
struct Route {
  /// A batch holds records of one key.
  std::uint64_t key = 0;
  /// What it counts for against `batch_size`.
  std::uint32_t size = 1;
  /// Closes its batch without waiting for more.
  bool flush = false;
};

/// What a batch handler is given. Never empty. A handler may change the records but not their number.
template <class Item>
struct Batch {
  std::vector<Record<Item>> records;
  Trigger trigger = Trigger::size;
  std::uint64_t key = 0;
  /// With `Stages::partition`, the worker that every batch of these partitions goes to.
  std::size_t partition = 0;
  /// Failed attempts so far, those of the batches that this was split from included.
  unsigned failures = 0;
};

/// A record between a processor and its batcher.
template <class Item>
struct Routed {
  Routed(Item&& item, std::uint32_t ticket, Route how, std::size_t to, std::size_t within)
      : record{.item = std::move(item), .ticket = ticket}, route{how}, batcher{to}, partition{within} {}

  Record<Item> record;
  Route route;
  std::size_t batcher;
  std::size_t partition;
};

/// Takes the records that a processor finds in one message. The rest of the message's weight counts as filtered.
template <class Item>
class Router {
 public:
  struct Origin {
    std::uint32_t ticket = 0;
    std::size_t weight = 0;
    std::size_t partition = 0;
  };

  Router(std::vector<Routed<Item>>& out, Origin origin, std::size_t batchers)
      : out_{out}, origin_{origin}, unrouted_{origin.weight}, batchers_{batchers} {}

  /// `batcher` is a position in `PipelineSettings::batchers`.
  void send(std::size_t batcher, Item item, Route route = {}) {
    if (batcher >= batchers_) throw std::out_of_range{"no such batcher"};
    add(batcher, std::move(item), route);
  }

  /// Makes a dead letter of a record that is itself at fault.
  void reject(Item item, std::string stage, std::string error) {
    Record<Item>& record = add(batchers_, std::move(item), {});
    record.outcome = Outcome::dead;
    record.failure = std::make_unique<Failure>(Failure{.stage = std::move(stage), .error = std::move(error)});
  }

  [[nodiscard]] std::size_t unrouted() const { return unrouted_; }

 private:
  Record<Item>& add(std::size_t batcher, Item&& item, Route route) {
    if (unrouted_ == 0) throw std::logic_error{"a message gave more records than its weight"};
    --unrouted_;
    out_.emplace_back(std::move(item), origin_.ticket, route, batcher, origin_.partition);
    return out_.back().record;
  }

  std::vector<Routed<Item>>& out_;
  Origin origin_;
  std::size_t unrouted_;
  std::size_t batchers_;
};

template <class Item>
using BatchHandler = std::function<Task<>(Batch<Item>&)>;

/// The code that a pipeline runs. `prepare`, `process`, `on_failure` and the batch handlers run concurrently; the rest
/// runs on the pipeline's strand, and should be quick.
template <class Message, class Item = Message>
struct Stages {
  /// Appends about `demand` messages. After giving fewer, call `Pipeline::wake` when there are more.
  std::function<void(std::size_t demand, std::vector<Message>& out)> produce;
  /// Optional. Called once when the drain begins, for the producer's last messages.
  std::function<void(std::vector<Message>& out)> finish;
  /// Optional. How many records a message stands for; otherwise one.
  std::function<std::size_t(const Message&)> weigh;
  /// Optional. Messages with the same number keep their order, through the processors and each batcher.
  std::function<std::size_t(const Message&)> partition;

  /// Optional. Sees each chunk before `process`, to do for all its messages what would be costly for each.
  std::function<void(std::span<Message* const>)> prepare;
  std::function<void(Message&, Router<Item>&)> process;
  /// Optional. Takes the place of `process` for a message on which that or `prepare` threw; what that had routed is
  /// dropped. What this does not route is handed back, as is the whole message without it.
  std::function<void(Message&, const std::string& error, Router<Item>&)> on_failure;

  /// One for each of `PipelineSettings::batchers`.
  std::vector<BatchHandler<Item>> batchers;
  /// Keeps dead letters. They count as settled only when it returns. Without it, they are handed back.
  BatchHandler<Item> bury;

  /// Optional. Called exactly once for each message, when all its records are settled.
  std::function<void(Message&&, const Tally&)> acknowledge;
  /// Optional. Told of each exception that the pipeline absorbs. It must not throw.
  std::function<void(std::string_view stage, std::string_view error)> on_error;
};

}  // namespace weir::runtime
