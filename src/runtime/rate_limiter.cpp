#include "weir/runtime/rate_limiter.hpp"

#include <algorithm>
#include <stdexcept>

namespace weir::runtime {

void validate(Rate rate) {
  if (rate.count == 0 || rate.period <= Duration::zero()) throw std::invalid_argument{"a rate must be above zero"};
}

TimePoint RateLimiter::reserve(std::uint64_t count, TimePoint now) {
  forget_before(now);
  const TimePoint first = book(std::min(count, rate_.count), now);
  for (std::uint64_t done = rate_.count; done < count; done += rate_.count) {
    book(std::min(count - done, rate_.count), now);
  }
  return first;
}

std::uint64_t RateLimiter::available(TimePoint now) {
  forget_before(now);
  const bool queued = !bookings_.empty() && bookings_.back().at > now;
  return queued ? 0 : rate_.count - std::min(booked_, rate_.count);
}

TimePoint RateLimiter::next_free(TimePoint now) {
  forget_before(now);
  return earliest(1, now);
}

TimePoint RateLimiter::book(std::uint64_t count, TimePoint now) {
  const TimePoint at = earliest(count, now);
  bookings_.push_back({.at = at, .count = count});
  booked_ += count;
  return at;
}

TimePoint RateLimiter::earliest(std::uint64_t count, TimePoint now) const {
  TimePoint at = bookings_.empty() ? now : std::max(now, bookings_.back().at);
  std::uint64_t in_window = booked_;
  for (auto oldest = bookings_.begin(); in_window + count > rate_.count; ++oldest) {
    in_window -= oldest->count;
    at = std::max(at, oldest->at + rate_.period);
  }
  return at;
}

void RateLimiter::forget_before(TimePoint now) {
  while (!bookings_.empty() && bookings_.front().at + rate_.period <= now) {
    booked_ -= bookings_.front().count;
    bookings_.pop_front();
  }
}

}  // namespace weir::runtime
