#include "weir/runtime/manual_clock.hpp"

#include <utility>

namespace weir::runtime {

class ManualClock::ManualAlarm final : public Alarm {
 public:
  ManualAlarm(ManualClock& clock, std::shared_ptr<Setting> setting) : clock_{clock}, setting_{std::move(setting)} {}

  void set(TimePoint when, std::function<void()> ring) override {
    {
      const std::scoped_lock lock{clock_.mutex_};
      *setting_ = {.when = when, .ring = std::move(ring)};
    }
    clock_.advance(Duration::zero());
  }

 private:
  ManualClock& clock_;
  std::shared_ptr<Setting> setting_;
};

TimePoint ManualClock::now() const {
  const std::scoped_lock lock{mutex_};
  return now_;
}

std::unique_ptr<Alarm> ManualClock::make_alarm(boost::asio::any_io_executor /*strand*/) {
  auto setting = std::make_shared<Setting>();
  const std::scoped_lock lock{mutex_};
  std::erase_if(settings_, [](const std::weak_ptr<Setting>& old) { return old.expired(); });
  settings_.push_back(setting);
  return std::make_unique<ManualAlarm>(*this, std::move(setting));
}

void ManualClock::advance(Duration step) {
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock{mutex_};
    now_ += step;
    for (const auto& weak : settings_) {
      const auto setting = weak.lock();
      if (setting && setting->when <= now_) due.push_back(std::exchange(*setting, {}).ring);
    }
  }
  for (const auto& ring : due) ring();
}

}  // namespace weir::runtime
