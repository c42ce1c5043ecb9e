#include "weir/runtime/circuits.hpp"

namespace weir::runtime {

std::shared_ptr<Circuit> Circuits::install(const std::string& name, const BreakerPolicy& policy, TimePoint now) {
  std::unique_lock lock{mutex_};
  const auto [place, added] = circuits_.try_emplace(name, std::make_shared<Circuit>(name, policy, listener_));
  std::shared_ptr<Circuit> circuit = place->second;
  lock.unlock();  // the listener may use this object
  if (!added) circuit->reinstall(policy, now);
  return circuit;
}

std::shared_ptr<Circuit> Circuits::find(std::string_view name) const {
  const std::scoped_lock lock{mutex_};
  const auto found = circuits_.find(name);
  return found == circuits_.end() ? nullptr : found->second;
}

bool Circuits::remove(const std::string& name) {
  const std::scoped_lock lock{mutex_};
  return circuits_.erase(name) > 0;
}

std::vector<std::shared_ptr<Circuit>> Circuits::all() const {
  const std::scoped_lock lock{mutex_};
  std::vector<std::shared_ptr<Circuit>> circuits;
  circuits.reserve(circuits_.size());
  for (const auto& [name, circuit] : circuits_) circuits.push_back(circuit);
  return circuits;
}

}  // namespace weir::runtime
