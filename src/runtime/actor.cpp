#include "weir/runtime/actor.hpp"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/strand.hpp>

namespace weir::runtime {

std::string describe(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

Actor::Actor(Context context, std::string name, RestartPolicy restart)
    : context_{std::move(context)},
      name_{std::move(name)},
      restart_{restart},
      strand_{boost::asio::make_strand(context_.executor)},
      signal_{strand_, *context_.clock} {}

void Actor::start(std::function<void()> on_finished) {
  boost::asio::co_spawn(strand_, supervise(),
                        [self = shared_from_this(), done = std::move(on_finished)](const std::exception_ptr& error) {
                          if (error) std::rethrow_exception(error);  // the supervisor itself failed
                          self->finished_ = true;
                          if (done) done();
                        });
}

void Actor::request_stop() {
  stopping_ = true;
  wake();
}

Task<> Actor::supervise() {
  RestartLimit restarts{restart_};
  for (;;) {
    std::exception_ptr error;
    try {
      co_await run();
    } catch (...) {
      error = std::current_exception();
    }
    cancel_children();
    while (children_ > 0) co_await signal_.wait_until(never);
    if (const auto child_error = std::exchange(child_error_, nullptr); !error) error = child_error;
    if (!error) co_return;

    if (context_.on_crash) context_.on_crash(name_, describe(error));
    const std::optional<TimePoint> restart_at = restarts.after_crash(now());
    if (restart_at) co_await sleep_until(*restart_at);
    if (restart_at && !stopping()) continue;
    failure_ = describe(error);
    co_return;
  }
}

void Actor::spawn(Task<> task) {
  ++children_;
  boost::asio::co_spawn(strand_, std::move(task), [self = shared_from_this()](const std::exception_ptr& error) {
    --self->children_;
    if (error && !self->child_error_) self->child_error_ = error;
    self->wake();
  });
}

Task<> Actor::wait_until(TimePoint deadline) {
  co_await signal_.wait_until(deadline);
  if (child_error_) std::rethrow_exception(std::exchange(child_error_, nullptr));
}

Task<> Actor::sleep_until(TimePoint deadline) {
  while (!stopping() && now() < deadline) co_await wait_until(deadline);
}

}  // namespace weir::runtime
