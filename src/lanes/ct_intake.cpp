#include "weir/lanes/ct_intake.hpp"

#include <algorithm>
#include <bit>

#include "weir/sources/ct/tiles.hpp"

namespace weir::lanes {
namespace {

/// The byte budget binds long before this does.
constexpr std::size_t queue_capacity = 4096;
/// Five of the largest real pages, or forty of the smallest.
constexpr std::size_t usual_share = std::size_t{8} * 1000 * 1000;
/// A few rounds of the lane's commits, so that one slow round stops nothing.
constexpr std::chrono::seconds database_trust{3};

/// Pages that are small beside a rate waste little of each period.
std::uint64_t page_ceiling_for(const CtSettings& settings) {
  constexpr std::uint64_t whole = sources::ct::tiles::full_width;
  const auto& rate = settings.pipeline.rate;
  return rate ? std::bit_floor(std::min(std::clamp<std::uint64_t>(rate->count / 8, 8, whole), rate->count)) : whole;
}

}  // namespace

CtIntake::CtIntake(const CtSettings& settings)
    : pages_{queue_capacity},
      max_waiting_{settings.pipeline.max_demand},
      share_{std::clamp(usual_share, settings.byte_budget / 16, settings.byte_budget / 4)},
      budget_{std::make_shared<runtime::ByteBudget>(settings.byte_budget)},
      page_ceiling_{page_ceiling_for(settings)},
      bandwidth_{settings.bandwidth} {
  if (settings.pipeline.rate) limiter_.emplace(runtime::with_margin(*settings.pipeline.rate));
}

bool CtIntake::wants_pages(runtime::TimePoint now) const {
  return trusts_database(now) && pages_.size() < max_waiting_;
}

void CtIntake::database_confirmed(runtime::TimePoint asked_at) { trusted_until_ = asked_at + database_trust; }

runtime::TimePoint CtIntake::book(std::uint64_t entries, runtime::TimePoint now) {
  const std::scoped_lock lock{limiter_mutex_};
  return limiter_ ? limiter_->reserve(entries, now) : now;
}

bool CtIntake::rate_limited(runtime::TimePoint now) {
  const std::scoped_lock lock{limiter_mutex_};
  return limiter_ && limiter_->available(now) == 0;
}

std::shared_ptr<runtime::ByteBudget> CtIntake::make_share() const {
  return std::make_shared<runtime::ByteBudget>(share_, budget_);
}

bool CtIntake::has_capacity(const runtime::ByteBudget& share, std::size_t bytes, bool is_responsive) const {
  return share.used() + bytes <= share.get_limit() &&
         budget_->used() + bytes <= budget_->get_limit() + (is_responsive ? stalled_bytes_->used() : 0);
}

void CtIntake::offer(Page&& page) {
  if (!pages_.try_send(page)) {
    const std::shared_ptr<PageOwner> owner = page.owner;
    owner->take_back(std::move(page));
  } else if (const auto pipeline = pipeline_.lock()) {
    pipeline->wake();
  }
}

}  // namespace weir::lanes
