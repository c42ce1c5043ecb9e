#include "weir/runtime/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weir::runtime {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr unsigned jitter_percent = 25;
constexpr double first_rate = 64;
constexpr double lowest_rate = 0.1;
constexpr double share_of_proven_rate = 0.95;
/// Recovery takes this many calls that were held back, or if they are slow, this long.
constexpr double calls_to_recover = 100;
constexpr double seconds_to_recover = 30;
/// By then the pace has grown 500-fold, and holds nothing back.
constexpr double full_recovery = 4;
constexpr unsigned answers_in_a_measurement = 5;
/// A refusal at a proven pace means that the limit has fallen, or is shared with another caller.
constexpr double early_recovery = 0.3;
constexpr double kept_after_early_refusal = 0.9;
/// If they keep coming, no pace may avoid them.
constexpr unsigned early_refusals_before_retest = 12;
constexpr double retest_factor = 8;

}  // namespace

double Pacer::rate() const { return base_rate_.value_or(first_rate) * std::exp2(std::pow(recovery_, 3) / 7); }

TimePoint Pacer::take_turn(TimePoint now) {
  if (!base_rate_) return std::max(now, paused_until_);
  const Seconds spacing{1 / rate()};
  // Only calls that follow each other closely show that the pace is safe.
  if (now < next_turn_ + spacing) {
    recovery_ += std::max(1 / calls_to_recover, spacing.count() / seconds_to_recover);
    recovery_ = std::min(recovery_, full_recovery);
  }
  const TimePoint turn = std::max(now, next_turn());
  next_turn_ = turn + std::chrono::round<Duration>(spacing);
  return turn;
}

void Pacer::answered(TimePoint sent_at) {
  if (sent_at < set_back_at_) return;
  pause_.reset();
  ++answers_;
  answered_since_refusal_ = true;
}

bool Pacer::failed(TimePoint sent_at, std::optional<Duration> requested_pause, TimePoint now) {
  if (requested_pause) pause_until(now + std::min(*requested_pause, longest_pause));
  if (sent_at < set_back_at_) return false;
  set_back_at_ = now;
  // Or a caller that shares a limit could come back at the wrong moment every time.
  pause_until(now + random_.jitter(pause_.next(), jitter_percent));
  return true;
}

bool Pacer::throttled(TimePoint sent_at, std::optional<Duration> requested_pause, TimePoint now) {
  if (!failed(sent_at, requested_pause, now)) return false;
  // A source that refuses everything for a while says nothing about its rate; the pauses deal with it.
  if (!std::exchange(answered_since_refusal_, false)) return true;
  const double halved = rate() / 2;
  const bool is_early = std::exchange(recovery_, 0) < early_recovery;
  early_refusals_ = is_early && proven_rate_ > 0 ? early_refusals_ + 1 : 0;
  if (is_early) proven_rate_ *= kept_after_early_refusal;
  measure(now);
  if (early_refusals_ == early_refusals_before_retest) {
    // The next measurement must be of the source's limit, and not of this pace.
    base_rate_ = std::max(first_rate, retest_factor * std::exchange(proven_rate_, 0));
    measuring_since_ = now;
    answers_ = 0;
  } else if (proven_rate_ > 0) {
    base_rate_ = std::max({share_of_proven_rate * proven_rate_, halved, lowest_rate});
  } else if (!base_rate_) {
    base_rate_ = first_rate;
  }
  return true;
}

void Pacer::measure(TimePoint now) {
  if (measuring_since_ < now) {
    if (answers_ < answers_in_a_measurement) return;
    // One answer may have been all but due when the measurement began.
    proven_rate_ = std::max(proven_rate_, (answers_ - 1) / Seconds{now - measuring_since_}.count());
  }
  measuring_since_ = now;
  answers_ = 0;
}

}  // namespace weir::runtime
