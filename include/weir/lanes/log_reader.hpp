#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/lanes/ct_intake.hpp"
#include "weir/lanes/head_auditor.hpp"
#include "weir/lanes/log_client.hpp"
#include "weir/lanes/update_slot.hpp"
#include "weir/sources/ct/freshness.hpp"
#include "weir/sources/ct/gaps.hpp"
#include "weir/sources/ct/page_sizer.hpp"

namespace weir::lanes {

/// Follows one log under one lease: polls its head, keeps pages in flight, and verifies what comes back.
class LogReader final : public runtime::Actor, public PageOwner {
 public:
  LogReader(const runtime::Context& context, ReaderServices services, model::LogInfo log, model::Assignment assignment);

  [[nodiscard]] const model::LogInfo& log() const override { return log_; }
  [[nodiscard]] model::Lease lease() const override { return lease_; }
  void take_back(Page&& page) override;

  [[nodiscard]] UpdateSlot& updates() { return updates_; }
  /// Once it has finished: whether it read up to its first head, and whether the log contradicted itself meanwhile.
  [[nodiscard]] bool reached_goal() const { return reached_goal_; }
  [[nodiscard]] bool saw_misbehaviour() const { return saw_misbehaviour_; }

 private:
  using Cursor = sources::ct::Cursor;

  runtime::Task<> run() override;
  void cancel_children() override { client_.cancel(); }
  [[nodiscard]] bool is_done() const;

  runtime::TimePoint poll_if_due();
  runtime::Task<> poll();
  void accept(const model::TreeHead& head);
  runtime::Task<> seek_proofs();
  runtime::Task<std::optional<model::Frontier>> find_tree(model::TreeHead head);
  runtime::Task<> find_anchor();
  [[nodiscard]] bool waits_for_anchor() const;

  [[nodiscard]] const std::shared_ptr<Cursor>& select_cursor(std::uint64_t page_size) const;
  runtime::TimePoint request_pages();
  /// Returns when the log will count as stalled if it sends nothing more.
  runtime::TimePoint update_stalled_claim();
  runtime::Task<> download(Page page, runtime::TimePoint not_before);
  void collect_pages();
  runtime::Task<> await_pages();

  runtime::Task<> resolve_mismatch();
  void resume_history(model::Frontier read);
  runtime::Task<> verify_history();
  [[nodiscard]] runtime::TimePoint repair_due_at() const;
  runtime::Task<> tend_gaps();
  void note_unverified();
  runtime::Task<> doubt(model::Range range);
  runtime::Task<> doubt_in_slices(model::Range range);
  void report(model::Misbehaviour misbehaviour);
  [[nodiscard]] model::LogUpdate current_state() const;

  ReaderServices services_;
  model::LogInfo log_;
  model::Lease lease_;
  bool from_beginning_;
  bool is_late_addition_;
  LogClient client_;
  std::unique_ptr<sources::ct::LogApi> api_;
  UpdateSlot updates_;

  /// Null until the log has given a first head.
  std::shared_ptr<Cursor> live_;
  /// Reads the entries before `live_`'s first index, with the requests that no other cursor has use for. Usually null.
  std::shared_ptr<Cursor> history_;
  runtime::Backoff history_backoff_{std::chrono::seconds{1}, std::chrono::hours{24}};
  runtime::TimePoint history_retry_at_ = runtime::long_ago;
  bool has_head_ = false;
  std::optional<std::int64_t> last_head_at_;
  bool reached_goal_ = false;
  bool saw_misbehaviour_ = false;
  bool polling_ = false;
  bool seeking_ = false;
  runtime::TimePoint next_poll_ = runtime::long_ago;
  /// Taken off the first interval, so that the logs are not all read in the same moment.
  runtime::Duration stagger_;
  std::uint64_t backlog_at_head_ = 0;
  HeadAuditor auditor_;
  sources::ct::Freshness freshness_;
  unsigned anchor_attempts_ = 0;
  runtime::TimePoint anchor_overdue_at_ = runtime::never;
  /// For a log that has refused its proofs.
  runtime::Backoff proof_pause_;
  runtime::TimePoint next_proof_ = runtime::long_ago;

  sources::ct::PageSizer sizer_;
  std::shared_ptr<runtime::ByteBudget> share_;
  runtime::ByteClaim reordering_;
  runtime::ByteClaim stalled_claim_;
  runtime::TimePoint last_page_at_ = runtime::long_ago;
  runtime::Mailbox<Page> returned_;
  /// As sent, for booking bandwidth.
  std::size_t bytes_per_entry_ = 3000;
  std::size_t downloading_ = 0;
  /// Taken from a cursor and not yet returned to it, downloads included.
  std::size_t pages_out_ = 0;

  /// A repair gets the requests that the live cursor has no use for.
  sources::ct::Gaps gaps_;
};

}  // namespace weir::lanes
