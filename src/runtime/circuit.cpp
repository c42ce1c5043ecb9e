#include "weir/runtime/circuit.hpp"

#include <algorithm>
#include <utility>

namespace weir::runtime {
namespace {

constexpr std::chrono::minutes dead_after{5};
constexpr std::size_t flapping_trips = 3;
constexpr std::chrono::minutes flapping_window{30};

}  // namespace

std::string_view to_string(Health health) {
  constexpr std::array names{"healthy", "down", "dead", "flapping", "disabled"};
  return names.at(static_cast<std::size_t>(health));
}

Health CircuitStatus::health(TimePoint now) const {
  if (breaker.disabled) return Health::disabled;
  if (down_for(now) >= dead_after) return Health::dead;
  if (trips.size() >= flapping_trips && trips.front() + flapping_window > now) return Health::flapping;
  return breaker.state == BreakerState::closed ? Health::healthy : Health::down;
}

Duration CircuitStatus::down_for(TimePoint now) const {
  if (breaker.state == BreakerState::closed || trips.empty()) return {};
  return std::max(now - trips.back(), Duration::zero());
}

std::optional<Duration> CircuitStatus::next_probe_in(TimePoint now) const {
  if (breaker.state != BreakerState::open || breaker.disabled) return std::nullopt;
  return std::max(breaker.refuses_until, now) - now;
}

Circuit::Circuit(std::string name, const BreakerPolicy& policy, Listener listener)
    : name_{std::move(name)}, listener_{std::move(listener)}, breaker_{policy} {}

template <class Change>
void Circuit::apply(TimePoint now, const Change& change) {
  std::unique_lock lock{mutex_};
  BreakerState state = breaker_.state();
  // A step of its own, or an expired probe that is replaced at once would look like no transition at all.
  if (state == BreakerState::half_open) {
    breaker_.expire_probe(now);
    note_transition(state, now);
  }
  change();
  if (breaker_.state() != state) note_transition(state, now);
  quiet_generation_.store(state == BreakerState::closed ? breaker_.quiet_generation().value_or(not_quiet) : not_quiet,
                          std::memory_order_release);
  if (!untold_.empty()) tell_listener(lock);
}

void Circuit::note_transition(BreakerState& from, TimePoint now) {
  if (breaker_.state() == from) return;
  if (from == BreakerState::closed) {
    if (status_.trips.size() >= flapping_trips) status_.trips.erase(status_.trips.begin());
    status_.trips.push_back(now);
  }
  from = breaker_.state();
  if (listener_) untold_.push_back(from);
}

/// One thread tells at a time, and takes over what others add meanwhile, which keeps the order.
void Circuit::tell_listener(std::unique_lock<std::mutex>& lock) {
  if (std::exchange(telling_, true)) return;
  while (!untold_.empty()) {
    const std::vector<BreakerState> states = std::exchange(untold_, {});
    lock.unlock();
    for (const BreakerState state : states) listener_(*this, state);
    lock.lock();
  }
  telling_ = false;
}

std::optional<Breaker::Permit> Circuit::ask(TimePoint now) {
  if (const std::uint64_t generation = quiet_generation_; generation != not_quiet) {
    return Breaker::Permit{.generation = generation, .given_at = now};
  }
  std::optional<Breaker::Permit> permit;
  apply(now, [&] {
    permit = breaker_.ask(now);
    if (!permit) ++status_.refused;
  });
  return permit;
}

void Circuit::record(Breaker::Permit permit, CallResult result, TimePoint now, std::string_view error) {
  if (result != CallResult::failure && quiet_generation_ != not_quiet) return;
  apply(now, [&] {
    breaker_.record(permit, result, now);
    if (result == CallResult::failure) status_.last_error = error;
    if (result == CallResult::success && breaker_.is_slow(permit, now)) status_.last_error = "the call was too slow";
  });
}

void Circuit::melt(TimePoint now, std::string_view error) {
  apply(now, [&] {
    breaker_.melt(now);
    status_.last_error = error;
  });
}

void Circuit::reset(TimePoint now) {
  apply(now, [&] {
    breaker_.reset(now);
    if (breaker_.state() == BreakerState::closed) status_.trips.clear();
  });
}

void Circuit::disable(TimePoint now) {
  apply(now, [&] { breaker_.disable(now); });
}

void Circuit::enable(TimePoint now) {
  apply(now, [&] {
    if (breaker_.memory().disabled) status_.trips.clear();
    breaker_.enable(now);
  });
}

void Circuit::reinstall(const BreakerPolicy& policy, TimePoint now) {
  apply(now, [&] { breaker_.set_policy(policy); });
  reset(now);
}

void Circuit::restore(CircuitStatus status, TimePoint now) {
  const std::scoped_lock lock{mutex_};
  breaker_.restore(status.breaker, now);
  quiet_generation_ = breaker_.quiet_generation().value_or(not_quiet);
  status_ = std::move(status);
}

CircuitStatus Circuit::status() const {
  const std::scoped_lock lock{mutex_};
  CircuitStatus status = status_;
  status.breaker = breaker_.memory();
  return status;
}

}  // namespace weir::runtime
