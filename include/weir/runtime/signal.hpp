#pragma once

#include <memory>
#include <utility>

#include <boost/asio/awaitable.hpp>

#include "weir/runtime/clock.hpp"

namespace weir::runtime {

template <class T = void>
using Task = boost::asio::awaitable<T>;

/// Wakes one coroutine on a strand, from any thread. A notification that comes early is remembered.
/// Copies share their state, so a copy may outlive the waiter.
class Signal {
 public:
  Signal(const boost::asio::any_io_executor& strand, Clock& clock);

  void notify() const;

  /// May return early, so callers check their own condition in a loop. Always yields to other work.
  [[nodiscard]] Task<> wait_until(TimePoint deadline) const;

 private:
  struct State;
  static void raise(const std::shared_ptr<State>& state);

  std::shared_ptr<State> state_;
};

}  // namespace weir::runtime
