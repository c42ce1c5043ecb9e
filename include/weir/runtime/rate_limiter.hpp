#pragma once

#include <cstdint>
#include <deque>

#include "weir/runtime/time.hpp"

namespace weir::runtime {

struct Rate {
  std::uint64_t count = 1;
  Duration period = std::chrono::seconds{1};

  bool operator==(const Rate&) const = default;
};

/// Throws `std::invalid_argument` unless it is above zero.
void validate(Rate rate);

/// Slightly slower, so that the ceiling also holds for a receiver that sees some calls later than they were sent.
constexpr Rate with_margin(Rate rate) { return {.count = rate.count, .period = rate.period + rate.period / 32}; }

/// A ceiling over every window of one period, wherever it starts. First come, first served.
class RateLimiter {
 public:
  explicit RateLimiter(Rate rate) : rate_{rate} {}

  /// What is booked already counts against the new ceiling too.
  void set_rate(Rate rate) { rate_ = rate; }

  /// Books `count` units and returns when they may go. More than a period's worth books as many periods as it needs.
  TimePoint reserve(std::uint64_t count, TimePoint now);

  /// How many units could go now.
  [[nodiscard]] std::uint64_t available(TimePoint now);
  /// When one more unit could go.
  [[nodiscard]] TimePoint next_free(TimePoint now);

 private:
  struct Booking {
    TimePoint at;
    std::uint64_t count;
  };

  TimePoint book(std::uint64_t count, TimePoint now);
  [[nodiscard]] TimePoint earliest(std::uint64_t count, TimePoint now) const;
  void forget_before(TimePoint now);

  Rate rate_;
  std::deque<Booking> bookings_;
  std::uint64_t booked_ = 0;
};

}  // namespace weir::runtime
