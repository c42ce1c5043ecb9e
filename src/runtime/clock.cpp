#include "weir/runtime/clock.hpp"

#include <utility>

#include <boost/asio/steady_timer.hpp>

namespace weir::runtime {
namespace {

class SteadyAlarm final : public Alarm {
 public:
  explicit SteadyAlarm(const boost::asio::any_io_executor& strand) : timer_{strand} {}

  void set(TimePoint when, std::function<void()> ring) override {
    timer_.expires_at(when);
    timer_.async_wait([ring = std::move(ring)](boost::system::error_code cancelled) {
      if (!cancelled) ring();
    });
  }

 private:
  boost::asio::steady_timer timer_;
};

}  // namespace

TimePoint SteadyClock::now() const { return std::chrono::steady_clock::now(); }

std::unique_ptr<Alarm> SteadyClock::make_alarm(boost::asio::any_io_executor strand) {
  return std::make_unique<SteadyAlarm>(strand);
}

}  // namespace weir::runtime
