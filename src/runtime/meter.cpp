#include "weir/runtime/meter.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace weir::runtime {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

/// A call that is not settled, as after a crash, is taken to have reached the source this long after its turn.
constexpr auto longest_transit = 5s;
constexpr std::uint64_t max_slots = 500;
constexpr auto longest_own_pause = 10min;
constexpr auto longest_requested_pause = 24h;

Instant::duration ticks(Duration time) { return std::chrono::ceil<Instant::duration>(time); }

/// Equal parts of a window are no more lenient than the whole, and bound the slots that are kept.
Rate window_of(const Allowance& allowance) {
  const auto [count, period] = allowance.rate;
  const std::uint64_t parts = (count + max_slots - 1) / max_slots;
  return {.count = count / parts, .period = period / static_cast<Duration::rep>(parts)};
}

Instant::duration spacing_of(const Allowance& allowance) {
  const auto [count, period] = with_margin(allowance.rate);
  return ticks(allowance.even ? period / static_cast<Duration::rep>(count) : Duration{});
}

Instant next_day(Instant time) { return std::chrono::floor<days>(time) + days{1}; }

Instant next_month(Instant time) {
  const std::chrono::year_month_day date{std::chrono::floor<days>(time)};
  return std::chrono::sys_days{(date.year() / date.month() + std::chrono::months{1}) / 1};
}

bool is_spent(std::int64_t used, std::optional<std::int64_t> quota, Meter::Spender spender) {
  if (!quota) return false;
  const std::int64_t kept = spender == Meter::Spender::daemon && *quota > 1 ? (*quota + 9) / 10 : 0;
  return used >= *quota - kept;
}

/// `counted_at` stays, so that a day's quota is not granted twice.
void shift_times(MeterState& state, Instant::duration offset) {
  for (Instant& slot : state.slots) slot += offset;
  for (Instant* time : {&state.last_turn, &state.paused_until, &state.spent_until, &state.stopped_until})
    *time += offset;
}

}  // namespace

Meter::Meter(const Allowance& allowance, MeterState state, Instant now)
    : allowance_{allowance}, window_{window_of(allowance)}, state_{std::move(state)}, now_{now} {
  if (now < state_.updated_at) shift_times(state_, now - state_.updated_at);
  state_.updated_at = now;
  if (now >= next_day(state_.counted_at)) state_.day_used = 0;
  if (now >= next_month(state_.counted_at)) state_.month_used = 0;
  state_.counted_at = std::max(state_.counted_at, now);
  std::erase_if(state_.slots, [&](Instant slot) { return slot + ticks(window_.period) <= now; });
}

Instant Meter::next_turn() const {
  const std::vector<Instant>& slots = state_.slots;
  const Instant free =
      slots.size() < window_.count ? now_ : slots[slots.size() - window_.count] + ticks(window_.period);
  return std::max({now_, free, state_.last_turn + spacing_of(allowance_), state_.paused_until});
}

Instant Meter::affordable_at(Spender spender) const {
  return std::max({is_spent(state_.day_used, allowance_.daily_quota, spender) ? next_day(now_) : now_,
                   is_spent(state_.month_used, allowance_.monthly_quota, spender) ? next_month(now_) : now_,
                   state_.spent_until});
}

void Meter::note_call(Duration ago) {
  // The margin is there to absorb a little lateness.
  const Instant::duration margin =
      spacing_of(allowance_) - ticks(allowance_.rate.period / static_cast<Duration::rep>(allowance_.rate.count));
  if (allowance_.even) state_.last_turn = std::max(state_.last_turn, now_ - ticks(ago) - margin);
}

Meter::Booking Meter::book(bool paid) {
  const Instant at = next_turn();
  const Booking booking{.at = at, .slot = at + longest_transit, .paid = paid};
  state_.last_turn = at;
  add_slot(booking.slot);
  state_.day_used += paid ? 1 : 0;
  state_.month_used += paid ? 1 : 0;
  return booking;
}

void Meter::refund(const Booking& booking) {
  remove_slot(booking.slot);
  if (!booking.paid || next_day(booking.at) != next_day(now_)) return;
  state_.day_used = std::max<std::int64_t>(state_.day_used - 1, 0);
  state_.month_used = std::max<std::int64_t>(state_.month_used - 1, 0);
}

void Meter::settle(const Booking& booking) {
  if (now_ < booking.slot && remove_slot(booking.slot)) add_slot(now_);
}

void Meter::answered(bool paid) {
  ++state_.answers;
  state_.throttles = 0;
  state_.stopped_until = {};
  if (paid) state_.refusals = 0;
}

void Meter::throttled(std::optional<Duration> requested_pause, std::string reason) {
  // Calls that were in flight together count once.
  if (!paused()) ++state_.throttles;
  const Duration own = std::min<Duration>(1s * (1U << std::min(state_.throttles, 10U)), longest_own_pause);
  const Duration pause = std::clamp<Duration>(requested_pause.value_or(own), 1s, longest_requested_pause);
  state_.paused_until = std::max(state_.paused_until, now_ + ticks(pause));
  state_.reason = std::move(reason);
}

void Meter::exhausted(std::string reason) {
  if (now_ < state_.spent_until) return;
  const std::array retries{now_ + 1min, now_ + 5min, next_day(now_)};
  state_.spent_until = retries.at(state_.refusals % retries.size());
  ++state_.refusals;
  state_.reason = std::move(reason);
}

void Meter::stop(std::string reason) {
  state_.stopped_until = now_ + stop_time;
  state_.reason = std::move(reason);
}

void Meter::add_slot(Instant slot) { state_.slots.insert(std::ranges::upper_bound(state_.slots, slot), slot); }

bool Meter::remove_slot(Instant slot) {
  const auto found = std::ranges::find(state_.slots, slot);
  if (found == state_.slots.end()) return false;
  state_.slots.erase(found);
  return true;
}

}  // namespace weir::runtime
