#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/asio/thread_pool.hpp>

#include "weir/app/crew.hpp"
#include "weir/operations/operations.hpp"

namespace weir::app {

/// All that is derived from one config. For a large watchlist, making or destroying it takes seconds.
struct Generation {
  std::unique_ptr<Crew> crew;
  operations::Scope scope;
  /// The lines to log when it starts.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

/// Owns the active `Generation` and, during a reload, its replacement. Use it from the thread of `executor`, which it
/// never blocks: generations are made and destroyed on a thread of its own.
class Shifts {
 public:
  using GenerationFactory = std::function<Generation(const Config&)>;

  Shifts(const Config& config, GenerationFactory make_generation, lanes::BreakerKeeper& breakers,
         boost::asio::any_io_executor executor);

  [[nodiscard]] Generation& get_active() { return active_; }
  [[nodiscard]] Crew& crew() const { return *active_.crew; }
  [[nodiscard]] bool is_loading() const { return is_loading_; }
  [[nodiscard]] bool changing() const { return next_.has_value(); }
  /// With what earlier crews settled, so that a reload resets no count of records.
  [[nodiscard]] std::vector<runtime::Topology> topologies() const;

  /// Makes the next generation, and calls `on_loaded` with an empty error. If the config cannot run, nothing changes.
  /// Do not call it while `is_loading` or `changing`.
  void load(std::function<Config()> read_config, std::function<void(const std::string& error)> on_loaded);
  void cancel_change();
  /// Call it once the crew has finished. The caller starts the new one.
  void change();
  /// Waits for the loading thread.
  void join() { loader_.join(); }

 private:
  void destroy_in_background(Generation generation);

  GenerationFactory make_generation_;
  lanes::BreakerKeeper& breakers_;
  boost::asio::any_io_executor executor_;
  Generation active_;
  std::optional<Generation> next_;
  bool is_loading_ = false;
  /// The loading thread's while `is_loading_`.
  std::optional<Generation> loaded_;
  /// By pipeline.
  std::map<std::string, runtime::Tally> settled_earlier_;
  boost::asio::thread_pool loader_{1};
};

}  // namespace weir::app
