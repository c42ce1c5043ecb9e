#pragma once

#include <algorithm>
#include <cstdint>

#include "weir/model/ct.hpp"

namespace weir::sources::ct {

/// Learns how many entries a log gives at once, so that requests made side by side end where its pages do.
class PageSizer {
 public:
  explicit PageSizer(std::uint64_t ceiling) : ceiling_{ceiling}, size_{ceiling} {}

  [[nodiscard]] std::uint64_t size() const { return size_; }

  void observe(model::Range asked, std::uint64_t received) {
    largest_ = std::max(largest_, received);
    if (received < asked.size()) {
      // Logs cut a reply at their next page edge, so only one that began at an edge shows the page's size.
      if (asked.begin % size_ == 0 || asked.begin == last_cut_) size_ = largest_;
      last_cut_ = asked.begin + received;
      full_replies_ = 0;
    } else if (received == size_ && ++full_replies_ >= full_replies_before_growing) {
      size_ = std::min(2 * size_, ceiling_);
      full_replies_ = 0;
    }
  }

 private:
  /// Asking for too much costs no extra request, but leaves a hole that holds the cursor back for a round trip.
  static constexpr unsigned full_replies_before_growing = 32;

  std::uint64_t ceiling_;
  std::uint64_t size_;
  std::uint64_t largest_ = 1;
  std::uint64_t last_cut_ = 0;
  unsigned full_replies_ = 0;
};

}  // namespace weir::sources::ct
