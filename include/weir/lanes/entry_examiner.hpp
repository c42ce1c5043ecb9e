#pragma once

#include <optional>
#include <string_view>

#include "weir/model/ct.hpp"
#include "weir/sources/services.hpp"
#include "weir/store/hits.hpp"
#include "weir/watch/rules.hpp"

namespace weir::lanes {

/// Decides what becomes of a log entry, for the pipeline and for replays alike. Use it from one thread.
class EntryExaminer {
 public:
  EntryExaminer(const watch::Rules& rules, bool archive) : rules_{rules}, archive_{archive} {}

  /// What to store, without the entry's place or leaf; or nothing if it is filtered out. Throws `Malformed`.
  [[nodiscard]] std::optional<model::LogEntry> examine(std::string_view leaf);

 private:
  const watch::Rules& rules_;
  bool archive_;
  model::CertificateNames found_;
};

/// Copies what `EntryExaminer::examine` does not set: the log, the index and the leaf.
void copy_location(const model::LogEntry& source, model::LogEntry& destination);

/// `services` must outlive the result.
[[nodiscard]] store::HitSettings make_hit_settings(const watch::RuleSettings& rules, const sources::Services& services);

}  // namespace weir::lanes
