#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "weir/lanes/lane.hpp"
#include "weir/net/http_client.hpp"

namespace weir::lanes {

/// Tells the alert targets, without using the database, when it has taken no write for `silence_after` and when it
/// recovers. `environment` must outlive its run.
class OutageNotifier final : public runtime::Actor {
 public:
  explicit OutageNotifier(const LaneEnvironment& environment);

  // These may be called from any thread.
  /// An attempt that never ends counts as failing from this call on.
  void on_write_started();
  void on_write_failed(std::string error);
  void on_write_succeeded();

 private:
  struct Outbox {
    const alerts::Target* target = nullptr;
    std::deque<model::Job> messages;
    /// `runtime::never` while a message is in flight.
    runtime::TimePoint next_attempt_at = runtime::long_ago;
  };

  runtime::Task<> run() override;
  void cancel_children() override { http_.cancel(); }
  void detect_change();
  void queue_message(std::vector<std::string> reasons);
  runtime::Task<> send_first_message(Outbox& outbox);

  const LaneEnvironment& environment_;
  net::HttpClient http_;
  std::vector<Outbox> outboxes_;
  bool is_reported_ = false;

  std::mutex mutex_;
  runtime::TimePoint unconfirmed_since_ = runtime::never;
  std::string last_error_;
};

}  // namespace weir::lanes
