#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "weir/runtime/random.hpp"
#include "weir/runtime/time.hpp"

namespace weir::runtime {

/// Any rule that is on opens the circuit; 0 turns one off.
struct BreakerPolicy {
  /// Failures in a row.
  unsigned consecutive = 3;
  /// Failures within `window`.
  unsigned failures = 5;
  /// The share of the calls within `window` that failed, once there were `min_calls` of them.
  unsigned failure_percent = 0;
  unsigned min_calls = 20;
  Duration window = std::chrono::seconds{30};
  /// A success that took this long counts as a failure.
  std::optional<Duration> slow_call;

  /// Doubles each time the circuit opens, and starts over once it has stayed closed for a `window`.
  Duration cooldown = std::chrono::seconds{10};
  Duration max_cooldown = std::chrono::minutes{5};
  /// Each cool-down is shortened at random by up to this share.
  unsigned jitter_percent = 0;
  /// A probe that has not reported by then has failed.
  Duration probe_timeout = std::chrono::seconds{30};

  /// For drills: a closed circuit refuses this share of calls, and stays closed.
  unsigned inject_percent = 0;

  /// Opens at `failures` within `window`, for the same `pause` each time.
  static constexpr BreakerPolicy fixed(unsigned failures, Duration window, Duration pause) {
    return {.consecutive = 0, .failures = failures, .window = window, .cooldown = pause, .max_cooldown = pause};
  }
};

enum class BreakerState : std::uint8_t { closed, half_open, open };
[[nodiscard]] std::string_view to_string(BreakerState state);

/// `neutral` says nothing about the source's health: a throttled or cancelled call, say.
enum class CallResult : std::uint8_t { success, failure, neutral };

/// All that a breaker needs in order to go on in another process, but for the counts behind `failure_percent`.
struct BreakerMemory {
  BreakerState state = BreakerState::closed;
  bool disabled = false;
  /// When it entered that state.
  TimePoint since = long_ago;
  /// The end of the cool-down, or of the probe's time.
  TimePoint refuses_until = long_ago;
  /// The last cool-down, before jitter. Zero if the next is the first.
  Duration cooldown{};
  unsigned consecutive = 0;
  /// Oldest first.
  std::vector<TimePoint> failures;

  bool operator==(const BreakerMemory&) const = default;
};

/// A three-state circuit breaker as a plain value, with no clock and no lock. `Circuit` shares one between threads.
class Breaker {
 public:
  struct Permit {
    std::uint64_t generation = 0;
    TimePoint given_at;
  };

  explicit Breaker(const BreakerPolicy& policy = {}, Random random = {});

  /// A permit for one call, or nothing if the circuit is open or its probe is out.
  [[nodiscard]] std::optional<Permit> ask(TimePoint now);
  /// A permit from before the last transition changes nothing.
  void record(Permit permit, CallResult result, TimePoint now);
  /// Reopens if the probe has missed its deadline. `ask` and `record` do this first.
  void expire_probe(TimePoint now);

  /// Counts a failure that no permit was asked for. It changes nothing unless the circuit is closed.
  void melt(TimePoint now);
  /// Closes the circuit and forgets its failures and cool-down. It does not end a `disable`.
  void reset(TimePoint now);
  /// Holds the circuit open until `enable`.
  void disable(TimePoint now);
  /// Ends a `disable`, as after a `reset`. It does nothing to a circuit that is merely open.
  void enable(TimePoint now);

  void set_policy(const BreakerPolicy& policy);
  [[nodiscard]] bool is_slow(Permit permit, TimePoint now) const {
    return policy_.slow_call && now - permit.given_at >= *policy_.slow_call;
  }
  /// The generation of its permits, if `ask` would give one and only a failure could change anything.
  [[nodiscard]] std::optional<std::uint64_t> quiet_generation() const;
  [[nodiscard]] BreakerState state() const { return memory_.state; }
  [[nodiscard]] const BreakerMemory& memory() const { return memory_; }
  /// Goes on from another breaker's memory, within this one's policy.
  void restore(BreakerMemory memory, TimePoint now);

 private:
  /// Calls in one tenth of the window.
  struct Slice {
    std::int64_t number = 0;
    std::uint64_t calls = 0;
    std::uint64_t failures = 0;
  };

  void count(bool failed, TimePoint now);
  [[nodiscard]] bool too_many_failures(TimePoint now);
  [[nodiscard]] bool too_high_a_share(bool failed, TimePoint now);
  void open(TimePoint now);
  void enter(BreakerState state, TimePoint now, TimePoint refuses_until);

  BreakerPolicy policy_;
  Random random_;
  BreakerMemory memory_;
  std::uint64_t generation_ = 0;
  std::array<Slice, 10> slices_{};
};

}  // namespace weir::runtime
