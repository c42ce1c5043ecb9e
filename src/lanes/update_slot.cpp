#include "weir/lanes/update_slot.hpp"

#include <iterator>
#include <utility>

namespace weir::lanes {

void UpdateSlot::put(model::LogUpdate update) {
  const std::scoped_lock lock{mutex_};
  const model::LogUpdate& old = newest_.update;
  update.doubted.insert(update.doubted.begin(), old.doubted.begin(), old.doubted.end());
  update.misbehaviour.insert(update.misbehaviour.begin(), old.misbehaviour.begin(), old.misbehaviour.end());
  if (update != old) newest_ = {.update = std::move(update), .version = newest_.version + 1};
}

std::optional<UpdateSlot::Snapshot> UpdateSlot::pending() const {
  const std::scoped_lock lock{mutex_};
  return newest_.version > committed_ ? std::optional{newest_} : std::nullopt;
}

void UpdateSlot::confirm(const Snapshot& committed) {
  const auto drop_committed = [](auto& events, const auto& done) {
    events.erase(events.begin(), events.begin() + std::ssize(done));
  };
  const std::scoped_lock lock{mutex_};
  drop_committed(newest_.update.doubted, committed.update.doubted);
  drop_committed(newest_.update.misbehaviour, committed.update.misbehaviour);
  committed_ = committed.version;
}

bool UpdateSlot::clean() const {
  const std::scoped_lock lock{mutex_};
  return newest_.version == committed_;
}

}  // namespace weir::lanes
