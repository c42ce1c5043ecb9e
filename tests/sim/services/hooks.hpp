#pragma once

#include "sim/services/service.hpp"

namespace weir::sim {

/// Takes alerts at any path. They are its `visits`.
class Hooks : public Service {
 public:
  Hooks() : Service{{}} {}

 private:
  [[nodiscard]] net::Response answer(const Call& /*call*/) const override { return {.body = "ok"}; }
  [[nodiscard]] net::Response too_fast() const override { return {.status = 429}; }
};

}  // namespace weir::sim
