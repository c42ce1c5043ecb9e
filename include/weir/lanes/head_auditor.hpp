#pragma once

#include <optional>
#include <string>

#include "weir/sources/ct/log_api.hpp"

namespace weir::lanes {

/// A head that is smaller than one seen before is ordinary: caches and front ends lag. One that stays smaller may be
/// another tree, whose new entries would go unread in silence, and that is what this looks out for.
class HeadAuditor {
 public:
  /// Takes each new head, and the largest that is known.
  [[nodiscard]] runtime::Task<std::optional<model::Misbehaviour>> examine(sources::ct::LogApi& api,
                                                                          model::TreeHead head,
                                                                          model::TreeHead largest);

  /// Empty unless the log has been behind for long.
  [[nodiscard]] const std::string& concern() const { return concern_; }

 private:
  unsigned polls_behind_ = 0;
  unsigned bad_proofs_ = 0;
  std::string concern_;
};

}  // namespace weir::lanes
