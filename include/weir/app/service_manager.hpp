#pragma once

#include <functional>
#include <string>

#include <boost/asio/steady_timer.hpp>

namespace weir::app {

/// Tells systemd how the daemon is doing. Without systemd it does nothing. Use it from `control`'s one thread.
class ServiceManager {
 public:
  /// The watchdog is fed for as long as both executors run what they are given, whatever sources and database do.
  ServiceManager(const boost::asio::any_io_executor& control, boost::asio::any_io_executor workers,
                 std::function<std::string()> status);

  void start();
  void ready() const;
  static void reloading();
  static void stopping();

 private:
  void beat();

  boost::asio::steady_timer timer_;
  boost::asio::any_io_executor workers_;
  std::function<std::string()> status_;
  std::chrono::microseconds interval_ = std::chrono::seconds{5};
};

}  // namespace weir::app
