#include "weir/lanes/archive_guard.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace weir::lanes {

void ArchiveGuard::observe(const std::filesystem::space_info& space) {
  constexpr std::uintmax_t megabyte = 1'000'000;
  const std::uintmax_t reserve =
      reserve_bytes_.value_or(std::clamp(space.capacity / 20, 128 * megabyte, 4000 * megabyte));
  const std::uintmax_t resume_bytes = reserve + (reserve / 2);
  if (space.available >= resume_bytes) pause_reason_.reset();
  if (space.available >= reserve || pause_reason_) return;
  pause_reason_ = fmt::format(
      "archiving is paused, since the disk of state_dir has under {} MB free; it resumes at {} MB. Hits are still "
      "stored",
      reserve / megabyte, resume_bytes / megabyte);
}

}  // namespace weir::lanes
