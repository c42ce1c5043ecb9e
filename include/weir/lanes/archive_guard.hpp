#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace weir::lanes {

/// Decides when archiving pauses, so that the disk keeps room for findings and alerts.
class ArchiveGuard {
 public:
  /// Without `reserve_bytes`, the reserve is 5% of the disk, within 128 MB to 4 GB.
  explicit ArchiveGuard(std::optional<std::uintmax_t> reserve_bytes) : reserve_bytes_{reserve_bytes} {}

  /// Pauses below the reserve, and resumes at one and a half times as much.
  void observe(const std::filesystem::space_info& space);
  /// Absent unless archiving is paused.
  [[nodiscard]] const std::optional<std::string>& get_pause_reason() const { return pause_reason_; }

 private:
  std::optional<std::uintmax_t> reserve_bytes_;
  std::optional<std::string> pause_reason_;
};

}  // namespace weir::lanes
