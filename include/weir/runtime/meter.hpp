#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/runtime/rate_limiter.hpp"

namespace weir::runtime {

/// A time on a clock that several processes share.
using Instant = std::chrono::sys_time<std::chrono::microseconds>;

struct Allowance {
  Rate rate;
  /// Calls keep an equal distance, instead of going at once while the window has room.
  bool even = false;
  /// Paid calls in a day and in a month, both by UTC.
  std::optional<std::int64_t> daily_quota;
  std::optional<std::int64_t> monthly_quota;
};

/// All that must outlive a process for an allowance to hold.
struct MeterState {
  /// When each recent call had certainly reached the source, earliest first.
  std::vector<Instant> slots;
  Instant last_turn;
  Instant counted_at;
  /// The last `Meter`'s time. If the next is given an earlier one, it moves the other times back by as much.
  Instant updated_at;
  std::int64_t day_used = 0;
  std::int64_t month_used = 0;
  std::int64_t answers = 0;

  /// What the source has said: slow down, the quota is spent, the key is no good.
  Instant paused_until;
  Instant spent_until;
  Instant stopped_until;
  unsigned throttles = 0;
  unsigned refusals = 0;
  std::string reason;
};

/// Decides, at one moment, when a call may go and whether it can be paid for. Keep its state before making the call.
class Meter {
 public:
  /// A tenth of each quota is kept from the daemon, for people.
  enum class Spender : std::uint8_t { daemon, person };

  /// A key can be mended at the source's end.
  static constexpr std::chrono::hours stop_time{1};

  struct Booking {
    Instant at;
    Instant slot;
    bool paid = false;
  };

  Meter(const Allowance& allowance, MeterState state, Instant now);

  /// Under the rate ceiling and after any pause.
  [[nodiscard]] Instant next_turn() const;
  /// Now, or when the quota that is spent renews.
  [[nodiscard]] Instant affordable_at(Spender spender) const;
  [[nodiscard]] bool affords(Spender spender) const { return affordable_at(spender) <= now_; }
  [[nodiscard]] bool stopped() const { return now_ < state_.stopped_until; }
  [[nodiscard]] bool paused() const { return now_ < state_.paused_until; }

  /// A call left this long ago, which may be after its turn. Even calls keep their distance from that too.
  void note_call(Duration ago);
  /// Takes the next turn.
  Booking book(bool paid);
  /// The call was never made.
  void refund(const Booking& booking);
  /// The call is over, so its place in the window need last no longer than one period from now.
  void settle(const Booking& booking);

  void answered(bool paid);
  void throttled(std::optional<Duration> requested_pause, std::string reason);
  /// Sources do not say which window ran out, so this tries after one minute, after five, and then each midnight.
  void exhausted(std::string reason);
  void stop(std::string reason);

  [[nodiscard]] const Allowance& allowance() const { return allowance_; }
  [[nodiscard]] const MeterState& state() const { return state_; }
  [[nodiscard]] Instant now() const { return now_; }

 private:
  void add_slot(Instant slot);
  bool remove_slot(Instant slot);

  Allowance allowance_;
  Rate window_;
  MeterState state_;
  Instant now_;
};

}  // namespace weir::runtime
