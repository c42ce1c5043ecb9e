#pragma once

#include <exception>
#include <stdexcept>

namespace weir::runtime {

/// A batch handler throws this when some record is at fault and none was written. The pipeline halves the batch
/// until it has found that record. Any other exception defers the whole batch, as `RetryPolicy` says.
class Rejected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] bool is_rejection(const std::exception_ptr& error);

}  // namespace weir::runtime
