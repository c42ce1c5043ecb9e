#include "weir/lanes/log_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/model/source_names.hpp"
#include "weir/sources/ct/merkle.hpp"
#include "weir/sources/ct/tiles.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using runtime::never;
using runtime::Task;
using runtime::TimePoint;
namespace ct = sources::ct;

/// Also the size of the mailbox that they come back through, which therefore never refuses one.
constexpr std::size_t max_pages_out = 256;
/// Caches do serve a bad page for a moment, so a mismatch is read this often before the log is blamed.
constexpr unsigned max_readings = 4;
/// After this many or this long, matching matters more than verifying, and reading goes on without an anchor.
constexpr unsigned max_anchor_attempts = 5;
constexpr auto longest_wait_for_anchor = 30s;
/// With an archive each entry is a row, and no commit may take so long that the leases run out.
constexpr std::uint64_t doubt_slice = 100'000;
/// How soon to look again at something that sends no wake-up when it changes.
constexpr auto recheck_interval = 100ms;
constexpr auto quick_poll_interval = 1s;
/// A log that has sent no page for this long is stalled.
constexpr auto stall_threshold = 2s;
/// A shorter history is read first, since that delays new entries by only a few requests.
constexpr std::uint64_t min_deferred_history_size = 2048;

struct Lower {
  void operator()(bool* flag) const { *flag = false; }
};
using Lowered = std::unique_ptr<bool, Lower>;

}  // namespace

LogReader::LogReader(const runtime::Context& context, ReaderServices services, model::LogInfo log,
                     model::Assignment assignment)
    : Actor{context, model::log_source(log.name)},
      services_{std::move(services)},
      log_{std::move(log)},
      lease_{assignment.lease},
      from_beginning_{assignment.from_beginning},
      is_late_addition_{assignment.is_late_addition},
      client_{name(), services_, strand(), *context.clock, signal()},
      api_{ct::LogApi::make(log_, client_)},
      live_{assignment.position ? std::make_shared<Cursor>(std::move(*assignment.position)) : nullptr},
      stagger_{services_.settings->poll_interval * (lease_.log * 37 % 100) / 100},
      proof_pause_{services_.settings->poll_interval, 10min},
      sizer_{services_.intake->page_ceiling()},
      share_{services_.intake->make_share()},
      reordering_{share_, 0},
      stalled_claim_{services_.intake->make_stalled_claim()},
      returned_{max_pages_out},
      gaps_{std::move(assignment.unverified)} {
  if (assignment.history) resume_history(std::move(*assignment.history));
}

Task<> LogReader::run() {
  client_.resume();
  if (services_.settings->from_beginning && !from_beginning_) {
    services_.observer->warn("start",
                             R"("beginning" applies to a new database only; this one began at the logs' heads)");
  }
  has_head_ = false;
  co_await await_pages();
  if (live_) live_ = std::make_shared<Cursor>(live_->position());
  if (history_) resume_history(history_->position().read);
  for (bool begun = false; !stopping() && !is_done(); collect_pages()) {
    // This makes the starting point durable, and doubts what an earlier reader may have stored beyond it.
    if (live_ && !std::exchange(begun, true)) {
      co_await doubt({.begin = live_->position().read.size, .end = UINT64_MAX});
      if (history_) co_await doubt({.begin = history_->position().read.size, .end = live_->position().first_index});
    }
    if (live_ && live_->mismatch()) co_await resolve_mismatch();
    if (history_) co_await verify_history();
    co_await tend_gaps();
    TimePoint wake_at = poll_if_due();
    wake_at = std::min(wake_at, request_pages());
    wake_at = std::min({wake_at, update_stalled_claim(), now() < history_retry_at_ ? history_retry_at_ : never});
    updates_.put(current_state());
    if (!is_done()) co_await wait_until(wake_at);
  }
  reached_goal_ = is_done();
  client_.cancel();
  co_await await_pages();
  stalled_claim_.resize(0);
  updates_.put(current_state());
}

bool LogReader::is_done() const {
  const bool repairs_left =
      (history_ && now() >= history_retry_at_) || seeking_ || gaps_.repair() || now() >= gaps_.due_at();
  return services_.once && has_head_ && live_->position().read.size >= live_->goal() && !live_->mismatch() &&
         !waits_for_anchor() && !repairs_left;
}

// Heads

TimePoint LogReader::poll_if_due() {
  if (polling_) return never;
  // It asks an open breaker too, every second, and so notices when an operator has reset it.
  if (const TimePoint due = std::max(next_poll_, client_.paused_until()); now() < due) return due;
  polling_ = true;
  spawn(poll());
  return never;
}

Task<> LogReader::poll() {
  const TimePoint started = now();
  const Lowered when_done{&polling_};
  next_poll_ = started + std::min<runtime::Duration>(quick_poll_interval, services_.settings->poll_interval);
  try {
    const std::optional<model::TreeHead> head = co_await api_->head();
    if (!head) co_return;
    accept(*head);
    if (live_->needs_anchor() && anchor_overdue_at_ == never) anchor_overdue_at_ = now() + longest_wait_for_anchor;
    next_poll_ = started + services_.settings->poll_interval - std::exchange(stagger_, {});
    if (waits_for_anchor()) next_poll_ = std::min(next_poll_, anchor_overdue_at_);
    const bool needs_proof = live_->needs_anchor() || gaps_.lacks_first_tree();
    if (needs_proof && (waits_for_anchor() || now() >= next_proof_) && !std::exchange(seeking_, true))
      spawn(seek_proofs());
    if (auto fork = co_await auditor_.examine(*api_, *head, live_->largest_head())) report(std::move(*fork));
  } catch (const Deferred&) {
    if (client_.ready_at() > now()) next_poll_ = std::min(next_poll_, client_.ready_at());
  }
}

void LogReader::accept(const model::TreeHead& head) {
  last_head_at_ = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  freshness_.observe(log_, head, *last_head_at_, now());
  if (!live_) {
    const bool defers_history =
        from_beginning_ && is_late_addition_ && !services_.once && head.size >= min_deferred_history_size;
    live_ = std::make_shared<Cursor>(from_beginning_ && !defers_history ? Cursor{{}} : Cursor::at_head(head));
    if (defers_history) resume_history({});
  }
  if (!live_->add_head(head)) {
    report({.key = fmt::format("split {}", head.size),
            .reason = fmt::format("the log signed two different trees of {} entries", head.size)});
  }
  if (!std::exchange(has_head_, true) && services_.once) live_->stop_at(live_->tree_size());
  backlog_at_head_ = live_->tree_size() - live_->position().read.size;
  wake();
}

/// Beside the polls, which a log that is slow with its proofs must not hold up.
Task<> LogReader::seek_proofs() {
  const Lowered when_done{&seeking_};
  if (live_->needs_anchor()) co_await find_anchor();
  if (gaps_.lacks_first_tree()) {
    auto tree = co_await find_tree(live_->position().first_head.value());
    if (tree) gaps_.set_first_tree(std::move(*tree), now());
  }
  const bool is_refused = (live_->needs_anchor() && !waits_for_anchor()) || gaps_.lacks_first_tree();
  next_proof_ = is_refused ? now() + proof_pause_.next() : now();
  if (!is_refused) proof_pause_.reset();
}

Task<std::optional<model::Frontier>> LogReader::find_tree(model::TreeHead head) {
  try {
    co_return co_await api_->tree_at(head);
  } catch (const Deferred&) {
    co_return std::nullopt;
  }
}

Task<> LogReader::find_anchor() {
  // The cursor stands still at the first head while it waits. Otherwise the last is the one that it passes latest.
  const model::TreeHead head = waits_for_anchor() ? live_->position().heads.front() : live_->largest_head();
  const TimePoint began = now();
  std::optional<model::Frontier> tree = co_await find_tree(head);
  if (!tree) {
    anchor_attempts_ = std::max(anchor_attempts_ + 1, now() < anchor_overdue_at_ ? 0 : max_anchor_attempts);
    if (waits_for_anchor()) next_poll_ = std::min(next_poll_, now() + quick_poll_interval);
    if (anchor_attempts_ == max_anchor_attempts) {
      services_.observer->warn(name(), "gives no valid proof for its head; its entries are matched but not verified");
    }
    co_return;
  }
  live_->anchor(head, std::move(*tree));
  note_unverified();
  anchor_attempts_ = 0;
  anchor_overdue_at_ = never;
  if (!live_->needs_anchor()) co_return;
  // The cursor passed that head meanwhile, so it waits for one more proof, however slow this one was.
  anchor_overdue_at_ = now() + (now() - began) + longest_wait_for_anchor;
  next_poll_ = now();
}

bool LogReader::waits_for_anchor() const {
  return live_->needs_anchor() && anchor_attempts_ < max_anchor_attempts && now() < anchor_overdue_at_;
}

// Pages

const std::shared_ptr<ct::Cursor>& LogReader::select_cursor(std::uint64_t page_size) const {
  if (live_->next(page_size)) return live_;
  if (gaps_.repair()) return gaps_.repair();
  return history_ && now() >= history_retry_at_ ? history_ : live_;
}

TimePoint LogReader::update_stalled_claim() {
  const TimePoint stalled_at = last_page_at_ + stall_threshold;
  stalled_claim_.resize(now() >= stalled_at ? std::min(downloading_ * client_.page_bytes(), share_->used()) : 0);
  return downloading_ > 0 && now() < stalled_at ? stalled_at : never;
}

TimePoint LogReader::request_pages() {
  CtIntake& intake = *services_.intake;
  const std::uint64_t page_size = log_.protocol == model::LogProtocol::tiled ? ct::tiles::full_width : sizer_.size();
  while (has_head_ && !stopping() && !waits_for_anchor() && pages_out_ < max_pages_out) {
    const std::shared_ptr<Cursor>& cursor = select_cursor(page_size);
    const std::optional<model::Range> range = cursor->next(page_size);
    const std::uint64_t backlog = std::max(backlog_at_head_, cursor->goal() - cursor->position().read.size);
    if (!range || downloading_ >= client_.window(backlog / page_size + 1)) break;
    if (now() < client_.ready_at()) return client_.ready_at();
    // The earliest missing page always has room, or the pages that wait for it could hold the budget for ever.
    const bool has_room = range->begin == cursor->position().read.size ||
                          intake.has_capacity(*share_, client_.page_bytes(), now() < last_page_at_ + stall_threshold);
    if (!has_room || !intake.wants_pages(now())) return now() + recheck_interval;
    cursor->take(*range);
    client_.book_page(page_size);
    ++downloading_;
    ++pages_out_;
    spawn(download({.owner = std::static_pointer_cast<LogReader>(shared_from_this()),
                    .cursor = cursor,
                    .range = *range,
                    .claim = {share_, client_.page_bytes()}},
                   intake.book(range->size(), now())));
  }
  return repair_due_at();
}

Task<> LogReader::download(Page page, TimePoint not_before) {
  std::optional<ct::Leaves> leaves;
  try {
    Bandwidth& bandwidth = services_.intake->bandwidth();
    const std::size_t estimate = page.range.size() * bytes_per_entry_;
    const auto refund = [estimate](Bandwidth* booked) { booked->refund(estimate); };
    const std::unique_ptr<Bandwidth, decltype(refund)> booking{&bandwidth, refund};
    co_await client_.sleep_until(std::max(not_before, bandwidth.charge(estimate, now())));
    const TimePoint asked_at = now();
    const bool tapped = services_.tap != nullptr && services_.tap->listening();
    leaves = co_await api_->entries(page.range, live_->tree_size(), tapped ? ct::Extras::keep : ct::Extras::drop);
    if (!leaves) {
      client_.note_missing(page.range, asked_at);
      // A newer head may name an unfilled tile that does exist.
      next_poll_ = std::min(next_poll_, now() + quick_poll_interval);
    }
  } catch (const Deferred&) {
    leaves.reset();
  } catch (...) {
    --downloading_;
    take_back(std::move(page));
    throw;
  }
  --downloading_;
  if (!leaves) co_return take_back(std::move(page));

  last_page_at_ = now();
  sizer_.observe(page.range, leaves->size());
  // An unfilled tile is sent whole, however few of its entries are new.
  bytes_per_entry_ = std::min(client_.bytes_received() / leaves->size(), 2 * bytes_per_entry_ + 1);
  const std::uint64_t end = page.range.begin + leaves->size();
  page.cursor->give_back({.begin = end, .end = page.range.end});
  page.range.end = end;
  page.leaves = std::move(*leaves);
  page.claim.resize(page.leaves.bytes());
  services_.intake->offer(std::move(page));
}

void LogReader::take_back(Page&& page) {
  page.owner.reset();
  if (!returned_.try_send(page)) throw std::logic_error{"more pages came back than were out"};
  wake();
}

void LogReader::collect_pages() {
  std::vector<Page> pages;
  returned_.take(pages);
  pages_out_ -= pages.size();
  for (Page& page : pages) {
    if (page.durable) {
      page.cursor->complete(page.range.begin, std::move(page.hashes));
    } else {
      page.cursor->give_back(page.range);
    }
  }
  if (!live_) return;
  const std::size_t waiting = live_->pages_waiting() + (gaps_.repair() ? gaps_.repair()->pages_waiting() : 0) +
                              (history_ ? history_->pages_waiting() : 0);
  reordering_.resize(waiting * ct::tiles::full_width * sizeof(model::Hash));
  note_unverified();
}

void LogReader::note_unverified() {
  if (auto range = live_->take_unverified()) gaps_.add(std::move(*range), now());
}

Task<> LogReader::await_pages() {
  for (collect_pages(); pages_out_ > 0; collect_pages()) {
    if (stopping()) client_.cancel();
    co_await wait_until(never);
  }
}

// Verification

Task<> LogReader::resolve_mismatch() {
  co_await await_pages();
  const model::Range range{.begin = live_->position().verified.size, .end = live_->position().read.size};
  const unsigned readings = live_->position().failed_readings + 1;
  const std::string fault =
      fmt::format("entries {} to {} do not hash to the log's signed head", range.begin, range.end - 1);
  co_await doubt({.begin = range.end, .end = UINT64_MAX});
  if (readings >= max_readings) {
    live_->go_adrift();
    next_poll_ = now();
    report({.key = model::make_mismatch_key(range.begin),
            .reason = fmt::format("{}, in {} readings; they were matched but are not verified", fault, max_readings)});
    co_return;
  }
  services_.observer->warn(name(), fault + "; reading them again");
  co_await doubt_in_slices(range);
  if (stopping()) co_return;
  live_->rewind();
  updates_.put(current_state());
  co_await sleep_until(now() + (500ms * (1U << (readings - 1))));
}

void LogReader::resume_history(model::Frontier read) {
  history_ = std::make_shared<Cursor>(
      model::LogPosition{.read = std::move(read), .heads = {live_->position().first_head.value()}});
}

Task<> LogReader::verify_history() {
  const std::uint64_t size = live_->position().first_index;
  if (history_->position().heads.empty()) {
    live_->extend_to_start();
    history_.reset();
    history_retry_at_ = runtime::long_ago;
  } else if (history_->mismatch()) {
    report(
        {.key = model::make_mismatch_key(0),
         .reason = fmt::format("entries 0 to {} do not hash to the log's signed head; they are read again", size - 1)});
    co_await doubt_in_slices({.begin = 0, .end = size});
    if (stopping()) co_return;
    resume_history({});
    history_retry_at_ = now() + history_backoff_.next();
  }
}

/// Not during a poll or a search for proofs, which may be about to find the tree that the repair has to start from.
TimePoint LogReader::repair_due_at() const { return has_head_ && !polling_ && !seeking_ ? gaps_.due_at() : never; }

Task<> LogReader::tend_gaps() {
  if (const auto repaired = gaps_.conclude_repair(client_.lacks_entries(), now())) {
    services_.observer->note(
        fmt::format("{}: entries {} to {} verify now", name(), repaired->begin, repaired->end - 1));
  }
  if (now() < repair_due_at()) co_return;
  co_await await_pages();
  co_await doubt_in_slices(gaps_.begin_repair());
}

/// Nothing in the range may be read until this is durable, or a row could be doubted after it was found again.
Task<> LogReader::doubt(model::Range range) {
  model::LogUpdate update = current_state();
  update.doubted.push_back(range);
  updates_.put(std::move(update));
  services_.hurry();
  while (!stopping() && !updates_.clean()) co_await wait_until(never);
}

Task<> LogReader::doubt_in_slices(model::Range range) {
  for (std::uint64_t begin = range.begin; begin < range.end && !stopping(); begin += doubt_slice) {
    co_await doubt({.begin = begin, .end = std::min(begin + doubt_slice, range.end)});
  }
}

void LogReader::report(model::Misbehaviour misbehaviour) {
  saw_misbehaviour_ = true;
  services_.observer->warn(name() + " misbehaves", misbehaviour.reason);
  model::LogUpdate update = current_state();
  update.misbehaviour.push_back(std::move(misbehaviour));
  updates_.put(std::move(update));
}

model::LogUpdate LogReader::current_state() const {
  model::LogUpdate update{
      .lease = lease_, .unverified = gaps_.ranges(), .last_head_at = last_head_at_, .error = client_.error()};
  if (update.error.empty()) update.error = auditor_.concern();
  if (update.error.empty()) update.error = freshness_.concern();
  if (!live_) return update;
  update.position = live_->position();
  update.tree_size = services_.once ? live_->goal() : live_->tree_size();
  const model::Frontier& sound =
      update.unverified.empty() ? live_->position().verified : update.unverified.front().start;
  if (history_) update.history = history_->position().read;
  update.verified_size = history_ || ct::is_unknown(sound) ? 0 : sound.size;
  return update;
}

}  // namespace weir::lanes
