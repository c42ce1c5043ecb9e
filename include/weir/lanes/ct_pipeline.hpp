#pragma once

#include <cstdint>
#include <memory>

#include "weir/lanes/ct_intake.hpp"
#include "weir/lanes/lane.hpp"
#include "weir/watch/rules.hpp"

namespace weir::lanes {

/// Hashes and matches the intake's pages, and writes what they hold. Its arguments must outlive its run.
class CtPipeline {
 public:
  CtPipeline(const LaneEnvironment& environment, const CtSettings& settings, const watch::Rules& rules,
             CtIntake& intake);
  CtPipeline(const CtPipeline&) = delete;
  CtPipeline& operator=(const CtPipeline&) = delete;
  ~CtPipeline();

  [[nodiscard]] runtime::Actor& actor();
  [[nodiscard]] runtime::Topology topology() const;
  /// The watchlist's number in the database. Set it before the first page.
  void set_watchlist(std::int32_t number);
  /// While it is paused, only hits are stored.
  void set_archive_paused(bool is_paused);
  /// Cuts the writes in progress and hands everything back.
  void abandon();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::lanes
