#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "weir/lanes/ct_settings.hpp"
#include "weir/lanes/observer.hpp"
#include "weir/net/http_client.hpp"
#include "weir/runtime/actor.hpp"
#include "weir/sources/ct/log_list.hpp"

namespace weir::lanes {

/// Keeps the log list current. A list that cannot be fetched or read never replaces the last good one.
class LogListReader final : public runtime::Actor {
 public:
  struct State {
    /// Null until there is one, and a new object whenever the list changes.
    std::shared_ptr<const sources::ct::LogList> list;
    std::string error;
  };

  LogListReader(const runtime::Context& context, const CtSettings& settings, const std::filesystem::path& state_dir,
                net::Network& network, Observer& observer, std::function<void()> on_change);

  /// Callable from any thread.
  [[nodiscard]] State state() const;

 private:
  runtime::Task<> run() override;
  void cancel_children() override { http_.cancel(); }
  runtime::Task<> refresh();
  runtime::Task<std::string> fetch();
  void adopt(const std::string& text);
  void publish_list(std::shared_ptr<const sources::ct::LogList> list);
  /// Reports a list that has not been read for max_list_age as a problem of that list, once.
  void publish_if_outdated(const std::string& error);
  void fall_back(const std::string& error);

  const CtSettings& settings_;
  std::filesystem::path cache_;
  Observer& observer_;
  std::function<void()> on_change_;
  net::HttpClient http_;
  model::Hash digest_{};
  std::filesystem::file_time_type read_at_;
  runtime::TimePoint next_refresh_ = runtime::long_ago;
  runtime::Backoff retry_pause_{std::chrono::seconds{1}, std::chrono::minutes{5}};
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace weir::lanes
