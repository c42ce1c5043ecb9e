#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "weir/runtime/breaker.hpp"

namespace weir::runtime {

enum class Health : std::uint8_t {
  healthy,
  /// Not closed, but not for long.
  down,
  /// Not closed for five minutes or more.
  dead,
  /// Has opened from closed three times in half an hour.
  flapping,
  disabled,
};
[[nodiscard]] std::string_view to_string(Health health);

struct CircuitStatus {
  BreakerMemory breaker;
  /// The last few times that it opened from closed, oldest first.
  std::vector<TimePoint> trips;
  std::string last_error;
  std::uint64_t refused = 0;

  [[nodiscard]] Health health(TimePoint now) const;
  /// Zero while it is closed.
  [[nodiscard]] Duration down_for(TimePoint now) const;
  /// Nothing unless it is open and will probe by itself.
  [[nodiscard]] std::optional<Duration> next_probe_in(TimePoint now) const;

  bool operator==(const CircuitStatus&) const = default;
};

/// A named breaker that any thread may use, with the record that an operator needs.
class Circuit {
 public:
  /// Hears each transition in order, outside the lock, so it may use the circuit. It must not throw.
  using Listener = std::function<void(const Circuit& circuit, BreakerState to)>;

  explicit Circuit(std::string name, const BreakerPolicy& policy = {}, Listener listener = {});

  // These are as in `Breaker`.
  [[nodiscard]] std::optional<Breaker::Permit> ask(TimePoint now);
  void record(Breaker::Permit permit, CallResult result, TimePoint now, std::string_view error = {});
  void melt(TimePoint now, std::string_view error = {});
  void reset(TimePoint now);
  void disable(TimePoint now);
  void enable(TimePoint now);

  /// Starts afresh under another policy. A `disable` holds.
  void reinstall(const BreakerPolicy& policy, TimePoint now);
  /// Goes on from an earlier process's status. That is no transition, so the listener is not told.
  void restore(CircuitStatus status, TimePoint now);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] CircuitStatus status() const;

 private:
  template <class Change>
  void apply(TimePoint now, const Change& change);
  void note_transition(BreakerState& from, TimePoint now);
  void tell_listener(std::unique_lock<std::mutex>& lock);

  std::string name_;
  Listener listener_;
  mutable std::mutex mutex_;
  Breaker breaker_;
  /// Its `breaker` is filled in only when it is read.
  CircuitStatus status_;
  std::vector<BreakerState> untold_;
  bool telling_ = false;
  /// A copy of the breaker's, so that calls to a healthy source take no lock.
  static constexpr std::uint64_t not_quiet = UINT64_MAX;
  std::atomic<std::uint64_t> quiet_generation_ = breaker_.quiet_generation().value_or(not_quiet);
};

}  // namespace weir::runtime
