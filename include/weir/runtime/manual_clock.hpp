#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "weir/runtime/clock.hpp"

namespace weir::runtime {

/// A clock for tests, which moves only when told to.
class ManualClock final : public Clock {
 public:
  [[nodiscard]] TimePoint now() const override;
  [[nodiscard]] std::unique_ptr<Alarm> make_alarm(boost::asio::any_io_executor strand) override;

  /// Rings every alarm that becomes due, on the calling thread.
  void advance(Duration step);

 private:
  class ManualAlarm;
  struct Setting {
    TimePoint when = never;
    std::function<void()> ring;
  };

  mutable std::mutex mutex_;
  TimePoint now_;
  std::vector<std::weak_ptr<Setting>> settings_;
};

}  // namespace weir::runtime
