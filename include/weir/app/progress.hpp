#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "weir/lanes/observer.hpp"

namespace weir::app {

/// Follows the reading of the logs: how fast it goes, and when it will have caught up.
class Progress {
 public:
  /// Such as "90 logs | 3,012 entries/s | lag 830 | 1,204,000 read". `read` counts from the start.
  [[nodiscard]] std::string describe(const std::vector<lanes::LogProgress>& logs, std::uint64_t read,
                                     runtime::TimePoint now);

 private:
  struct Sample {
    runtime::TimePoint at;
    std::uint64_t read = 0;
    std::map<std::string, std::uint64_t> lags;
  };

  [[nodiscard]] std::string forecast() const;

  std::deque<Sample> samples_;
};

}  // namespace weir::app
