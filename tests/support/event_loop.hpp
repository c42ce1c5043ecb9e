#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

#include "weir/runtime/actor.hpp"
#include "weir/runtime/manual_clock.hpp"

namespace weir::test {

/// Runs coroutines on the test's own thread, under a clock that the test moves.
class EventLoop {
 public:
  [[nodiscard]] boost::asio::any_io_executor executor() { return io_.get_executor(); }
  [[nodiscard]] runtime::Clock& clock() { return clock_; }

  [[nodiscard]] runtime::Context context() {
    return {.executor = executor(), .clock = &clock_, .on_crash = [this](auto /*actor*/, auto error) {
              crashes.emplace_back(error);
            }};
  }

  /// Runs all that can run without time passing.
  void settle() {
    io_.restart();
    io_.poll();
  }

  void advance(runtime::Duration step) {
    settle();
    clock_.advance(step);
    settle();
  }

  /// Runs until the task ends, waiting for sockets and real timers too.
  template <class T>
  T finish(runtime::Task<T> task) {
    std::optional<std::exception_ptr> error;
    std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> result;
    boost::asio::co_spawn(io_, std::move(task), [&](const std::exception_ptr& thrown, auto... value) {
      error = thrown;
      (result.emplace(std::move(value)), ...);
    });
    io_.restart();
    while (!error) io_.run_one();
    if (*error) std::rethrow_exception(*error);
    if constexpr (!std::is_void_v<T>) return std::move(result).value();
  }

  std::vector<std::string> crashes;

 private:
  runtime::ManualClock clock_;
  boost::asio::io_context io_;
};

}  // namespace weir::test
