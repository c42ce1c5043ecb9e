#include "weir/lanes/caller.hpp"

#include <algorithm>

#include "weir/runtime/call.hpp"
#include "weir/store/meters.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using model::Reply;
using runtime::Duration;
using runtime::Meter;
using runtime::Task;
using runtime::TimePoint;

/// A turn is booked this early, which hides the database's latency and leaves later turns to `weir lookup`.
constexpr auto booking_lead = 200ms;
/// How soon it notices that an operator has lifted a hold or closed the breaker.
constexpr auto retry_interval = 1s;
/// A call that has been paid for gets this long to finish at a stop.
constexpr auto grace = 2s;
/// A call that leaves later than this, as after a freeze, may reach the source when others have been given its slot.
constexpr auto longest_delay = 3s;
constexpr auto lease_margin = 1min;
constexpr unsigned strikes_until_dead = 8;
constexpr unsigned strikes_if_suspect = 3;

Duration backoff(const store::HeldJob& held) {
  return std::min<Duration>(1s * (1U << std::min(held.failures - 1, 12U)), held.job.paid ? 60min : 5min);
}

/// Each try may be paid for, so they are few: about a dozen before a look-up expires.
Duration postponement(const store::HeldJob& held) { return 5min * (1U << std::clamp(held.claim - 1, 0, 6)); }

}  // namespace

Caller::Caller(const LaneEnvironment& environment, const sources::Service& service, std::string gate,
               store::Database& database, ServicePipeline& pipeline)
    : Actor{environment.context, gate},
      environment_{environment},
      service_{service},
      gate_{std::move(gate)},
      database_{database},
      pipeline_{pipeline},
      circuit_{environment.breakers->circuit_for(gate_, breaker_policy(service))},
      http_{*environment.network, strand()} {}

void Caller::nudge() {
  has_work_ = true;
  wake();
}

Task<> Caller::run() {
  cancelled_ = false;
  while (!stopping()) {
    if (!ended_.empty()) {
      co_await settle_turn();
    } else if (const TimePoint chance = next_chance(); chance <= now()) {
      co_await take_turn();
    } else {
      co_await wait_until(chance);
    }
  }
  for (const TimePoint deadline = now() + grace; in_flight_ > 0 && now() < deadline;) co_await wait_until(deadline);
  for (std::size_t left = ended_.size(); left > 0; --left) co_await settle_turn();
}

void Caller::cancel_children() {
  cancelled_ = true;
  http_.cancel();
}

TimePoint Caller::next_chance() const {
  const std::size_t window = answering_ ? service_.profile.max_requests : 1;
  if (!has_work_ || in_flight_ >= window || !pipeline_.has_room()) return runtime::never;
  return std::max(not_before_, std::min(circuit_->status().breaker.refuses_until, now() + retry_interval));
}

Task<bool> Caller::with_meter(std::function<void(store::Transaction&, Meter&)> work) {
  TimePoint next_turn;
  bool held_back = false;
  try {
    co_await database_.transact([&](store::Transaction& transaction) {
      meter_asked_at_ = now();
      Meter meter = store::lock_meter(transaction, gate_, service_.profile.allowance);
      const TimePoint read_at = now();
      work(transaction, meter);
      held_back = meter.stopped() || meter.paused();
      next_turn = meter.stopped() ? runtime::never : read_at + (meter.next_turn() - meter.now());
    });
  } catch (const std::runtime_error&) {
    // The dispatcher reports the database's state.
    keeping_pace_ = false;
    not_before_ = now() + retry_interval;
    co_return false;
  }
  not_before_ = std::min(next_turn - booking_lead, now() + retry_interval);
  keeping_pace_ = !held_back && has_work_ && not_before_ > now() && (answering_ || last_sent_ == runtime::long_ago);
  co_return true;
}

Task<> Caller::take_turn() {
  std::optional<Turn> turn;
  TimePoint send_at;
  const bool probing = circuit_->status().breaker.state != runtime::BreakerState::closed;
  const bool committed = co_await with_meter([&](store::Transaction& transaction, Meter& meter) {
    const TimePoint read_at = now();
    // The last call may have left late, and the source measures from then.
    if (last_sent_ != runtime::long_ago) meter.note_call(read_at - last_sent_);
    if (meter.stopped() || meter.next_turn() > meter.now() + booking_lead) return;
    has_work_ = false;
    std::optional<store::HeldJob> held =
        store::claim_job(transaction, {.gate = gate_,
                                       .holder = environment_.installation,
                                       .lease = longest_call(service_) + lease_margin,
                                       .can_pay = meter.affords(Meter::Spender::daemon),
                                       .least_failed = probing});
    if (!held) return;
    has_work_ = true;
    turn = {.booking = meter.book(held->job.paid)};
    turn->held = std::move(*held);
    send_at = read_at + (turn->booking.at - meter.now());
    store::save_meter(transaction, gate_, meter);
  });
  if (!committed || !turn) co_return;
  co_await sleep_until(send_at);
  if (now() > meter_asked_at_ + longest_delay) co_return ended_.push_back(std::move(*turn));
  last_sent_ = now();
  ++in_flight_;
  spawn(call(std::move(*turn)));
}

Task<> Caller::call(Turn turn) {
  std::optional<runtime::Call> permit;
  if (!stopping() && permit.emplace(*circuit_, *context().clock).admitted()) {
    turn.attempt = co_await call_service(http_, service_, turn.held.job);
  }
  --in_flight_;
  // A first call also waits for DNS and cold caches, so only its end shows when it had arrived.
  if (!answering_) last_sent_ = now();
  if (turn.attempt && cancelled_) co_return permit->finish(runtime::CallResult::neutral);
  if (turn.attempt) {
    const Reply reply = to_reply(turn.attempt->verdict);
    const std::string error = get_error_text(turn.attempt->verdict);
    environment_.observer->source_replied(gate_, reply, error);
    permit->finish(result_of(reply), error);
    if (reply == Reply::outage) environment_.breakers->wake();
    answering_ = reply == Reply::answer || reply == Reply::bad_input;
    if (answering_) pipeline_.offer({.held = turn.held, .response = std::move(turn.attempt->response), .error = error});
  }
  ended_.push_back(std::move(turn));
}

Task<> Caller::settle_turn() {
  Turn& turn = ended_.front();
  std::optional<store::HeldJob> dead;
  const bool committed = co_await with_meter([&](store::Transaction& transaction, Meter& meter) {
    if (turn.attempt) {
      settle(meter, turn.booking, turn.attempt->verdict);
      dead = defer(transaction, turn.held, turn.attempt->verdict, meter.state().answers);
    } else {
      meter.refund(turn.booking);
      store::return_job(transaction, turn.held, retry_interval, {});
    }
    store::save_meter(transaction, gate_, meter);
  });
  if (!committed) co_return co_await sleep_until(not_before_);
  if (dead && turn.attempt) {
    pipeline_.offer({.held = std::move(*dead),
                     .response = std::move(turn.attempt->response),
                     .error = "it keeps failing while other calls succeed: " + get_error_text(turn.attempt->verdict)});
  }
  ended_.pop_front();
  has_work_ = true;
}

std::optional<store::HeldJob> Caller::defer(store::Transaction& transaction, store::HeldJob held,
                                            const sources::Verdict& verdict, std::int64_t answers) {
  if (result_of(to_reply(verdict)) == runtime::CallResult::success) return std::nullopt;
  const sources::CallFailure& failure = verdict.error();
  if (is_postponed(verdict)) {
    // An error without failures is how the census knows it.
    held.failures = 0;
    store::return_job(transaction, held, std::max(postponement(held), failure.pause.value_or(0s)), failure.error);
    return std::nullopt;
  }
  if (failure.kind != sources::FailureKind::outage) {
    // The plan may lack only this question, which then must not be the first again when the stop ends.
    store::return_job(transaction, held,
                      failure.kind == sources::FailureKind::bad_credentials ? 2 * Meter::stop_time : 0h, {});
    return std::nullopt;
  }
  const bool others_succeed = held.failures > 0 && answers > held.answers_seen;
  held.strikes += failure.suspect ? strikes_if_suspect : static_cast<unsigned>(others_succeed);
  if (held.strikes >= strikes_until_dead) return held;
  ++held.failures;
  held.answers_seen = answers;
  store::return_job(transaction, held, backoff(held), failure.error);
  return std::nullopt;
}

}  // namespace weir::lanes
