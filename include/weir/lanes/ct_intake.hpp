#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>
#include <vector>

#include "weir/lanes/bandwidth.hpp"
#include "weir/lanes/ct_settings.hpp"
#include "weir/model/ct.hpp"
#include "weir/runtime/actor.hpp"
#include "weir/runtime/byte_budget.hpp"
#include "weir/runtime/mailbox.hpp"
#include "weir/sources/ct/cursor.hpp"
#include "weir/sources/ct/leaf.hpp"

namespace weir::lanes {

struct Page;

/// The log that a page came from.
class PageOwner {
 public:
  virtual ~PageOwner() = default;
  [[nodiscard]] virtual const model::LogInfo& log() const = 0;
  [[nodiscard]] virtual model::Lease lease() const = 0;
  /// Called from any thread, once for each page that was offered.
  virtual void take_back(Page&& page) = 0;
};

/// The CT pipeline's message: consecutive entries of one log.
struct Page {
  std::shared_ptr<PageOwner> owner;
  /// Only the owner touches it.
  std::shared_ptr<sources::ct::Cursor> cursor;
  model::Range range;
  runtime::ByteClaim claim;
  /// A processor replaces the leaves by their hashes.
  sources::ct::Leaves leaves;
  std::vector<model::Hash> hashes;
  /// Every entry is stored, filtered out or a dead letter.
  bool durable = false;
};

/// Where the logs' readers meet the pipeline: its queue of pages, and all that limits how fast they may fill it.
/// Safe to use from any thread.
class CtIntake {
 public:
  explicit CtIntake(const CtSettings& settings);

  /// True while the processors have demand and the database has recently taken a write.
  [[nodiscard]] bool wants_pages(runtime::TimePoint now) const;
  [[nodiscard]] bool trusts_database(runtime::TimePoint now) const { return now < trusted_until_.load(); }
  void database_confirmed(runtime::TimePoint asked_at);

  /// Books entries under the rate ceiling, and returns when they may be requested.
  [[nodiscard]] runtime::TimePoint book(std::uint64_t entries, runtime::TimePoint now);
  /// Some request is waiting for its turn under the ceiling.
  [[nodiscard]] bool rate_limited(runtime::TimePoint now);
  [[nodiscard]] Bandwidth& bandwidth() { return bandwidth_; }
  /// The most entries to ask for at once.
  [[nodiscard]] std::uint64_t page_ceiling() const { return page_ceiling_; }

  /// One log's part of the byte budget, so that a log that hangs cannot hold all of it.
  [[nodiscard]] std::shared_ptr<runtime::ByteBudget> make_share() const;
  /// Whether a log with `share` may reserve `bytes` more. A log that `is_responsive` may also use what stalled logs
  /// have reserved, which holds no data.
  [[nodiscard]] bool has_capacity(const runtime::ByteBudget& share, std::size_t bytes, bool is_responsive) const;
  /// A reader resizes its claim to what it has reserved for downloads while its log sends nothing.
  [[nodiscard]] runtime::ByteClaim make_stalled_claim() const { return {stalled_bytes_, 0}; }
  [[nodiscard]] std::size_t bytes_held() const { return budget_->used(); }
  /// A page far larger than the budget allows for is downloaded under this, so that only one is at a time.
  [[nodiscard]] std::binary_semaphore& room_for_a_huge_page() { return room_for_a_huge_page_; }

  void feed(const std::shared_ptr<runtime::Actor>& pipeline) { pipeline_ = pipeline; }
  /// The page goes back to its owner once it is settled, or at once if the pipeline is draining.
  void offer(Page&& page);
  [[nodiscard]] runtime::Mailbox<Page>& pages() { return pages_; }

 private:
  runtime::Mailbox<Page> pages_;
  std::size_t max_waiting_;
  std::weak_ptr<runtime::Actor> pipeline_;
  std::size_t share_;
  std::shared_ptr<runtime::ByteBudget> budget_;
  std::shared_ptr<runtime::ByteBudget> stalled_bytes_ = std::make_shared<runtime::ByteBudget>(SIZE_MAX);
  std::binary_semaphore room_for_a_huge_page_{1};
  std::atomic<runtime::TimePoint> trusted_until_ = runtime::long_ago;
  std::uint64_t page_ceiling_;
  Bandwidth bandwidth_;
  std::mutex limiter_mutex_;
  std::optional<runtime::RateLimiter> limiter_;
};

}  // namespace weir::lanes
