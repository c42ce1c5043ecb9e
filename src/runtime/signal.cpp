#include "weir/runtime/signal.hpp"

#include <atomic>
#include <optional>

#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace weir::runtime {

namespace asio = boost::asio;
using Waiter = asio::async_result<asio::use_awaitable_t<>, void()>::handler_type;

struct Signal::State {
  asio::any_io_executor strand;
  Clock* clock = nullptr;
  std::unique_ptr<Alarm> alarm;
  /// The alarm stays set across waits: waking early is allowed, and cheaper than setting it each time.
  TimePoint alarm_at = never;
  std::atomic<bool> raised = false;
  std::optional<Waiter> waiter;

  void resume() {
    if (!waiter) return;
    // An exchange, so that the waiter sees all that was written before the notifications that it absorbs.
    raised.exchange(false);
    Waiter resumed = std::move(*waiter);
    waiter.reset();
    resumed();
  }
};

Signal::Signal(const asio::any_io_executor& strand, Clock& clock) : state_{std::make_shared<State>()} {
  state_->strand = strand;
  state_->clock = &clock;
  state_->alarm = clock.make_alarm(strand);
}

void Signal::notify() const { raise(state_); }

void Signal::raise(const std::shared_ptr<State>& state) {
  if (!state->raised.exchange(true)) asio::post(state->strand, [state] { state->resume(); });
}

Task<> Signal::wait_until(TimePoint deadline) const {
  const auto suspend = [state = state_, deadline](Waiter&& waiter) {
    state->waiter.emplace(std::move(waiter));
    if (state->raised) return asio::post(state->strand, [state] { state->resume(); });
    if (state->alarm_at != never && state->alarm_at <= state->clock->now()) state->alarm_at = never;
    if (deadline >= state->alarm_at) return;
    state->alarm_at = deadline;
    state->alarm->set(deadline, [weak = std::weak_ptr{state}] {
      if (const auto alive = weak.lock()) raise(alive);
    });
  };
  return asio::async_initiate<const asio::use_awaitable_t<>&, void()>(suspend, asio::use_awaitable);
}

}  // namespace weir::runtime
