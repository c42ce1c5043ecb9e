#pragma once

#include <stdexcept>

#include "weir/store/sql.hpp"

namespace weir::store {

/// This build cannot use the database, and trying again will not help.
class Incompatible : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Brings schema `weir` up to date, under a lock. Needs no right to write if it already is.
void migrate(Transaction& transaction);

}  // namespace weir::store
