#pragma once

#include <stdexcept>

namespace weir::operations {

/// A wrong call or config. The message says where, what, and what to do about it.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call is sound, but names something that is not stored.
class NotFound : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call is sound, but something else must be done first.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weir::operations
