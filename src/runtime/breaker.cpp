#include "weir/runtime/breaker.hpp"

#include <algorithm>
#include <utility>

namespace weir::runtime {

std::string_view to_string(BreakerState state) {
  constexpr std::array names{"closed", "half_open", "open"};
  return names.at(static_cast<std::size_t>(state));
}

Breaker::Breaker(const BreakerPolicy& policy, Random random) : random_{random} { set_policy(policy); }

void Breaker::set_policy(const BreakerPolicy& policy) {
  policy_ = policy;
  policy_.max_cooldown = std::max(policy.cooldown, policy.max_cooldown);
}

std::optional<Breaker::Permit> Breaker::ask(TimePoint now) {
  if (state() == BreakerState::closed) {
    if (random_.chance(policy_.inject_percent)) return std::nullopt;
    return Permit{.generation = generation_, .given_at = now};
  }
  expire_probe(now);
  if (now < memory_.refuses_until) return std::nullopt;
  enter(BreakerState::half_open, now, now + policy_.probe_timeout);
  return Permit{.generation = generation_, .given_at = now};
}

void Breaker::record(Permit permit, CallResult result, TimePoint now) {
  expire_probe(now);
  if (permit.generation != generation_) return;
  const bool failed = result == CallResult::failure || is_slow(permit, now);
  if (state() == BreakerState::closed) {
    if (result != CallResult::neutral) count(failed, now);
  } else if (result == CallResult::neutral) {
    enter(BreakerState::half_open, now, long_ago);
  } else if (failed) {
    open(now);
  } else {
    enter(BreakerState::closed, now, long_ago);
  }
}

void Breaker::expire_probe(TimePoint now) {
  const TimePoint deadline = memory_.refuses_until;
  if (state() == BreakerState::half_open && deadline != long_ago && now >= deadline) open(deadline);
}

std::optional<std::uint64_t> Breaker::quiet_generation() const {
  if (state() != BreakerState::closed || memory_.consecutive > 0) return std::nullopt;
  if (policy_.inject_percent > 0 || policy_.failure_percent > 0 || policy_.slow_call) return std::nullopt;
  return generation_;
}

void Breaker::melt(TimePoint now) {
  if (state() == BreakerState::closed) count(true, now);
}

void Breaker::reset(TimePoint now) {
  if (memory_.disabled) return;
  memory_.cooldown = {};
  enter(BreakerState::closed, now, long_ago);
}

void Breaker::disable(TimePoint now) {
  if (!std::exchange(memory_.disabled, true)) enter(BreakerState::open, now, never);
}

void Breaker::enable(TimePoint now) {
  if (std::exchange(memory_.disabled, false)) reset(now);
}

void Breaker::restore(BreakerMemory memory, TimePoint now) {
  ++generation_;
  memory_ = std::move(memory);
  // Its probe died with its process. Calling that a failure keeps a crash loop from probing at every start.
  if (state() == BreakerState::half_open) open(std::min(memory_.since, now));
  if (state() == BreakerState::closed) return;
  memory_.refuses_until = memory_.disabled ? never : std::min(memory_.refuses_until, now + policy_.max_cooldown);
}

void Breaker::count(bool failed, TimePoint now) {
  // A success leaves the window alone, or that rule could never fire before the consecutive one.
  if (!failed) memory_.consecutive = 0;
  const bool by_share = policy_.failure_percent > 0 && too_high_a_share(failed, now);
  if (!by_share && !(failed && too_many_failures(now))) return;
  if (memory_.since + policy_.window <= now) memory_.cooldown = {};
  open(now);
}

bool Breaker::too_many_failures(TimePoint now) {
  auto& failures = memory_.failures;
  std::erase_if(failures, [&](TimePoint at) { return at + policy_.window <= now; });
  if (policy_.failures > 0) failures.push_back(now);
  ++memory_.consecutive;
  return (policy_.consecutive > 0 && memory_.consecutive >= policy_.consecutive) ||
         (policy_.failures > 0 && failures.size() >= policy_.failures);
}

bool Breaker::too_high_a_share(bool failed, TimePoint now) {
  const std::int64_t number = now.time_since_epoch() / std::max(policy_.window / std::ssize(slices_), Duration{1});
  Slice& current = slices_.at(static_cast<std::size_t>(number) % slices_.size());
  if (current.number != number) current = {.number = number};
  ++current.calls;
  current.failures += failed ? 1 : 0;

  Slice sum;
  for (const Slice& slice : slices_) {
    if (number - slice.number >= std::ssize(slices_)) continue;
    sum.calls += slice.calls;
    sum.failures += slice.failures;
  }
  return sum.calls >= policy_.min_calls && sum.failures * 100 >= sum.calls * policy_.failure_percent;
}

void Breaker::open(TimePoint now) {
  Duration& cooldown = memory_.cooldown;
  cooldown = cooldown > policy_.max_cooldown / 2 ? policy_.max_cooldown : std::max(2 * cooldown, policy_.cooldown);
  enter(BreakerState::open, now, now + random_.jitter(cooldown, policy_.jitter_percent));
}

void Breaker::enter(BreakerState state, TimePoint now, TimePoint refuses_until) {
  memory_ = {.state = state,
             .disabled = memory_.disabled,
             .since = now,
             .refuses_until = refuses_until,
             .cooldown = memory_.cooldown};
  slices_ = {};
  ++generation_;
}

}  // namespace weir::runtime
