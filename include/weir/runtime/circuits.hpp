#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "weir/runtime/circuit.hpp"

namespace weir::runtime {

/// Circuits by name. Look one up once and keep it: calls then share no lock with other circuits.
class Circuits {
 public:
  explicit Circuits(Circuit::Listener listener = {}) : listener_{std::move(listener)} {}

  /// Installing a name again keeps its circuit, and starts that afresh under the new policy.
  std::shared_ptr<Circuit> install(const std::string& name, const BreakerPolicy& policy, TimePoint now);
  /// Null for a name that is not installed.
  [[nodiscard]] std::shared_ptr<Circuit> find(std::string_view name) const;
  bool remove(const std::string& name);
  /// In the order of their names.
  [[nodiscard]] std::vector<std::shared_ptr<Circuit>> all() const;

 private:
  Circuit::Listener listener_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Circuit>, std::less<>> circuits_;
};

}  // namespace weir::runtime
