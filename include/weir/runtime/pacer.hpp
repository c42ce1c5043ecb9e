#pragma once

#include <optional>

#include "weir/runtime/backoff.hpp"
#include "weir/runtime/random.hpp"

namespace weir::runtime {

/// Finds how often a source will take a call, and pauses when it pushes back. A source that has never throttled is
/// not paced at all.
///
/// A source's allowance is spent at each refusal, so what it answers between two of them is a rate that it can
/// sustain. The pacer stays just under the best such rate for about a hundred calls, and then speeds up ever faster,
/// until it is refused again. Refusals that have nothing to do with the pace therefore cannot slow it without end.
class Pacer {
 public:
  static constexpr Duration longest_pause = std::chrono::minutes{10};

  explicit Pacer(Random random = {}) : random_{random} {}

  [[nodiscard]] TimePoint paused_until() const { return paused_until_; }
  [[nodiscard]] TimePoint next_turn() const { return std::max(paused_until_, next_turn_); }
  /// Books a call, and returns when it may be made.
  TimePoint take_turn(TimePoint now);

  void answered(TimePoint sent_at);
  /// These return false for a call that was in flight at the last setback: calls that fail together count once.
  bool throttled(TimePoint sent_at, std::optional<Duration> requested_pause, TimePoint now);
  bool failed(TimePoint sent_at, std::optional<Duration> requested_pause, TimePoint now);
  void pause_until(TimePoint when) { paused_until_ = std::max(paused_until_, when); }

 private:
  /// In calls a second, as are the rates below.
  [[nodiscard]] double rate() const;
  /// Ends the measurement and begins the next, unless it has too few answers yet.
  void measure(TimePoint now);

  /// Absent until the source throttles.
  std::optional<double> base_rate_;
  /// Since the last refusal. At 1 the pace has grown by a tenth.
  double recovery_ = 0;
  double proven_rate_ = 0;
  unsigned early_refusals_ = 0;
  TimePoint measuring_since_ = never;
  unsigned answers_ = 0;
  bool answered_since_refusal_ = true;

  Backoff pause_{std::chrono::milliseconds{100}, std::chrono::seconds{30}};
  Random random_;
  TimePoint next_turn_ = long_ago;
  TimePoint paused_until_ = long_ago;
  TimePoint set_back_at_ = long_ago;
};

}  // namespace weir::runtime
