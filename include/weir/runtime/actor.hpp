#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "weir/runtime/restart_limit.hpp"
#include "weir/runtime/signal.hpp"

namespace weir::runtime {

/// Where actors run. The executor and the clock outlive them.
struct Context {
  boost::asio::any_io_executor executor;
  Clock* clock = nullptr;
  std::function<void(std::string_view actor, std::string_view error)> on_crash;
};

[[nodiscard]] std::string describe(const std::exception_ptr& error);

/// A coroutine on a strand of its own, restarted with backoff when it throws. Own it through a `shared_ptr`.
class Actor : public std::enable_shared_from_this<Actor> {
 public:
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor() = default;

  /// `on_finished` runs on the actor's strand, once `run` and everything that it spawned have ended.
  void start(std::function<void()> on_finished = {});

  // These may be called from any thread.
  void request_stop();
  void wake() const { signal_.notify(); }
  [[nodiscard]] bool stopping() const { return stopping_; }
  [[nodiscard]] bool finished() const { return finished_; }
  /// Once it has finished: the error that it gave up on, or nothing.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 protected:
  Actor(Context context, std::string name, RestartPolicy restart = {});

  /// Returns when the work is done or soon after `stopping()`. Runs at least once, even if stopped before it starts.
  virtual Task<> run() = 0;
  /// Called when `run` has ended either way, to cut short what it spawned.
  virtual void cancel_children() {}

  /// Runs `task` beside `run`, on the same strand. If it throws, the next `wait_until` does.
  void spawn(Task<> task);
  /// Returns at the deadline, on `wake`, or when a spawned task ends.
  [[nodiscard]] Task<> wait_until(TimePoint deadline);
  /// Returns at the deadline or when asked to stop.
  [[nodiscard]] Task<> sleep_until(TimePoint deadline);

  [[nodiscard]] TimePoint now() const { return context_.clock->now(); }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const boost::asio::any_io_executor& strand() const { return strand_; }
  [[nodiscard]] const Signal& signal() const { return signal_; }

 private:
  Task<> supervise();

  Context context_;
  std::string name_;
  RestartPolicy restart_;
  boost::asio::any_io_executor strand_;
  Signal signal_;
  std::size_t children_ = 0;
  std::exception_ptr child_error_;
  std::optional<std::string> failure_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> finished_ = false;
};

}  // namespace weir::runtime
