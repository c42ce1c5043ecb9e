#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "weir/app/config.hpp"
#include "weir/lanes/coverage_monitor.hpp"
#include "weir/lanes/janitor.hpp"

namespace weir::lanes {
class Dispatcher;
}

namespace weir::app {

/// The lanes that one config calls for. A reload drains one crew and starts the next. Use it from one thread.
class Crew {
 public:
  /// `shared` has what outlasts a reload; the rest of it is filled in from the config.
  Crew(Config config, lanes::LaneEnvironment shared);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// `on_finished` is called once, on `executor`, and may destroy the crew.
  void start(const boost::asio::any_io_executor& executor, std::function<void()> on_finished);
  void request_stop();
  /// Ends a drain that has run out of time.
  void abandon();

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] bool ready() const;
  /// A lane also stops by itself, after a single pass.
  [[nodiscard]] bool draining() const;
  [[nodiscard]] std::vector<runtime::Topology> topologies() const;
  /// Once it has finished.
  [[nodiscard]] std::vector<std::string> failures() const;

 private:
  void member_finished(const runtime::Actor* member);
  void cancel_maintenance();

  Config config_;
  bool once_;
  watch::Rules rules_;
  sources::Services services_;
  std::vector<std::shared_ptr<lanes::Lane>> lanes_;
  /// One of the lanes, or null if there is no service or alert target.
  std::shared_ptr<lanes::Dispatcher> dispatcher_;
  std::shared_ptr<lanes::Janitor> janitor_;
  /// Null without [sources.ct].
  std::shared_ptr<lanes::CoverageMonitor> coverage_monitor_;
  std::size_t running_ = 0;
  std::function<void()> on_finished_;
};

}  // namespace weir::app
