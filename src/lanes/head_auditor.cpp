#include "weir/lanes/head_auditor.hpp"

#include <fmt/format.h>

namespace weir::lanes {
namespace {

constexpr unsigned polls_before_asking = 3;
/// Logs have served one cached proof for different questions.
constexpr unsigned bad_proofs_before_reporting = 3;
/// About an hour at the usual interval. Some logs' heads are half an hour old as a matter of course.
constexpr unsigned polls_before_concern = 450;

}  // namespace

runtime::Task<std::optional<model::Misbehaviour>> HeadAuditor::examine(sources::ct::LogApi& api, model::TreeHead head,
                                                                       model::TreeHead largest) {
  if (head.size >= largest.size) {
    *this = {};
    co_return std::nullopt;
  }
  if (++polls_behind_ >= polls_before_concern) {
    concern_ =
        fmt::format("the log's head has stayed at {} entries, though it once signed {}", head.size, largest.size);
  }
  if (polls_behind_ < polls_before_asking || head.size == 0 || bad_proofs_ >= bad_proofs_before_reporting) {
    co_return std::nullopt;
  }
  if (const std::optional<bool> consistent = co_await api.is_prefix(head, largest)) {
    bad_proofs_ = *consistent ? 0 : bad_proofs_ + 1;
  }
  if (bad_proofs_ < bad_proofs_before_reporting) co_return std::nullopt;
  co_return model::Misbehaviour{
      .key = fmt::format("fork {}", largest.size),
      .reason = fmt::format("the log signed a tree of {} entries that is not a prefix of its signed tree of {}",
                            head.size, largest.size)};
}

}  // namespace weir::lanes
