#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "weir/runtime/outcome.hpp"

namespace weir::runtime {

/// Why a record is a dead letter.
struct Failure {
  std::string stage;
  std::string error;
  unsigned attempts = 1;
};

template <class Item>
struct Record {
  Item item;
  /// A batch handler changes this where `stored` is not what happened.
  Outcome outcome = Outcome::stored;
  /// The pipeline's own: which message this came from.
  std::uint32_t ticket = 0;
  /// Set on the records that `Stages::bury` gets.
  std::unique_ptr<Failure> failure;

  /// For a batch handler: makes a dead letter of this record alone, once the handler has returned.
  void reject(std::string error) { failure = std::make_unique<Failure>(Failure{.error = std::move(error)}); }
};

}  // namespace weir::runtime
