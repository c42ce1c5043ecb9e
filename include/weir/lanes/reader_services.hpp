#pragma once

#include <functional>

#include "weir/lanes/breaker_keeper.hpp"
#include "weir/lanes/ct_intake.hpp"
#include "weir/lanes/page_tap.hpp"
#include "weir/net/network.hpp"

namespace weir::lanes {

/// What a lane's readers share. It outlives their runs.
struct ReaderServices {
  const CtSettings* settings = nullptr;
  net::Network* network = nullptr;
  BreakerKeeper* breakers = nullptr;
  CtIntake* intake = nullptr;
  Observer* observer = nullptr;
  /// May be null.
  const PageTap* tap = nullptr;
  /// Ends at the first head, instead of following the log.
  bool once = false;
  /// Asks for a commit without delay. Called from any thread.
  std::function<void()> hurry;
};

}  // namespace weir::lanes
