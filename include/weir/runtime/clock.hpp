#pragma once

#include <functional>
#include <memory>

#include <boost/asio/any_io_executor.hpp>

#include "weir/runtime/time.hpp"

namespace weir::runtime {

/// Calls a function once its time has come. An alarm is used from one strand.
class Alarm {
 public:
  virtual ~Alarm() = default;
  /// Replaces the earlier setting, which may still ring if it was already due.
  virtual void set(TimePoint when, std::function<void()> ring) = 0;
};

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual TimePoint now() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Alarm> make_alarm(boost::asio::any_io_executor strand) = 0;
};

class SteadyClock final : public Clock {
 public:
  [[nodiscard]] TimePoint now() const override;
  [[nodiscard]] std::unique_ptr<Alarm> make_alarm(boost::asio::any_io_executor strand) override;
};

}  // namespace weir::runtime
