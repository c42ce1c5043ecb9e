#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "weir/lanes/service_call.hpp"
#include "weir/lanes/service_pipeline.hpp"

namespace weir::lanes {

/// Makes one gate's calls: takes the best job, pays for it, passes the breaker, and gives the response to the
/// pipeline. It holds no job that it is not about to call for. Its arguments must outlive its run.
class Caller final : public runtime::Actor {
 public:
  Caller(const LaneEnvironment& environment, const sources::Service& service, std::string gate,
         store::Database& database, ServicePipeline& pipeline);

  // These may be called from any thread.
  /// There may be a job, or room for its response.
  void nudge();
  /// It has work, and only its own rate ceiling holds it back.
  [[nodiscard]] bool keeping_pace() const {
    return keeping_pace_ && pipeline_.has_room() && circuit_->status().breaker.state == runtime::BreakerState::closed;
  }
  [[nodiscard]] const runtime::Circuit& circuit() const { return *circuit_; }

 private:
  struct Turn {
    store::HeldJob held;
    runtime::Meter::Booking booking;
    /// Absent if the call was never made.
    std::optional<Attempt> attempt;
  };

  runtime::Task<> run() override;
  void cancel_children() override;

  [[nodiscard]] runtime::TimePoint next_chance() const;
  runtime::Task<> take_turn();
  runtime::Task<> call(Turn turn);
  runtime::Task<> settle_turn();
  /// Returns the job if it has failed for good.
  [[nodiscard]] static std::optional<store::HeldJob> defer(store::Transaction& transaction, store::HeldJob held,
                                                           const sources::Verdict& verdict, std::int64_t answers);
  /// Returns whether it succeeded.
  runtime::Task<bool> with_meter(std::function<void(store::Transaction&, runtime::Meter&)> work);

  const LaneEnvironment& environment_;
  const sources::Service& service_;
  std::string gate_;
  store::Database& database_;
  ServicePipeline& pipeline_;
  std::shared_ptr<runtime::Circuit> circuit_;
  net::HttpClient http_;

  std::atomic<bool> has_work_ = true;
  std::atomic<bool> keeping_pace_ = false;
  runtime::TimePoint not_before_ = runtime::long_ago;
  runtime::TimePoint meter_asked_at_;
  runtime::TimePoint last_sent_ = runtime::long_ago;
  /// Until a call has been answered, a source gets one at a time.
  bool answering_ = false;
  std::size_t in_flight_ = 0;
  bool cancelled_ = false;
  /// Over, but not yet known to the meter.
  std::deque<Turn> ended_;
};

}  // namespace weir::lanes
