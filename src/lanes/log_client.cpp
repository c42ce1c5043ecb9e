#include "weir/lanes/log_client.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/lanes/service_client.hpp"
#include "weir/net/too_large.hpp"
#include "weir/runtime/call.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using runtime::CallResult;
using runtime::Task;
using runtime::TimePoint;
using Kind = sources::ct::Fetcher::Kind;

constexpr unsigned retries = 2;
constexpr auto pause_after_failed_proof = 200ms;
/// Throttling is the steady state of many logs, but not without any answer in between, or for this long.
constexpr unsigned throttles_before_concern = 6;
constexpr auto pause_of_concern = 1min;
constexpr unsigned misses_before_concern = 5;
constexpr std::size_t max_head_bytes = std::size_t{1000} * 1000;
/// Nearly three times what real entries take as JSON.
constexpr std::size_t usual_entry_bytes = 16'000;
/// A page of huge certificates that could not be read would stop its log for good.
constexpr std::size_t huge_page_bytes = std::size_t{64} * 1000 * 1000;
constexpr std::size_t max_pools = 4;

runtime::Duration timeout_for(Kind kind, const CtSettings& settings) {
  return settings.timeout.value_or(kind == Kind::head ? 10s : 60s);
}

runtime::BreakerPolicy log_breaker_policy(const CtSettings& settings) {
  runtime::BreakerPolicy policy = settings.breaker;
  policy.probe_timeout = timeout_for(Kind::page, settings) + 1s;
  return policy;
}

/// A lagging front end says 400 for what another has announced, and a storage bucket says 403 for what it lacks.
bool means_absent(Kind kind, unsigned status) {
  const bool absent = status == 400 || status == 403 || status == 404 || status == 410;
  return kind != Kind::head && (absent || (kind == Kind::proof && (status == 405 || status == 501)));
}

}  // namespace

LogClient::LogClient(const std::string& source, const ReaderServices& services, boost::asio::any_io_executor strand,
                     runtime::Clock& clock, runtime::Signal troubled)
    : settings_{*services.settings},
      strand_{std::move(strand)},
      clock_{clock},
      observer_{*services.observer},
      intake_{*services.intake},
      network_{*services.network},
      troubled_{std::move(troubled)},
      keeper_{*services.breakers},
      circuit_{keeper_.circuit_for(source, log_breaker_policy(settings_))},
      window_{settings_.max_requests} {
  pools_.emplace_back(network_, strand_);
  if (settings_.rate) limiter_.emplace(runtime::with_margin(*settings_.rate));
}

Task<bool> LogClient::get(Kind kind, std::string url, Read read) {
  const Order order{.kind = kind, .url = std::move(url), .read = std::move(read), .max_bytes = usual_limit(kind)};
  const TimePoint began = clock_.now();
  for (unsigned failures = 0; failures <= retries;) {
    if (kind != Kind::page) co_await sleep_until(pacer_.take_turn(clock_.now()));
    Attempt made = co_await attempt(order);
    if (made.too_large) made = co_await attempt_huge(order);
    if (made.reply == Reply::answer) co_return made.found;
    if (kind == Kind::page || (kind == Kind::proof && clock_.now() - began >= timeout_for(kind, settings_))) break;
    if (made.reply != Reply::outage) continue;
    ++failures;
    if (kind == Kind::proof) co_await sleep_until(clock_.now() + pause_after_failed_proof);
  }
  // There may be another way to a proof.
  if (kind == Kind::proof) co_return false;
  throw Deferred{};
}

std::size_t LogClient::usual_limit(Kind kind) const {
  if (kind == Kind::head) return max_head_bytes;
  return std::max<std::size_t>(page_size_ * usual_entry_bytes, max_head_bytes);
}

Task<LogClient::Attempt> LogClient::attempt_huge(Order order) {
  std::binary_semaphore& room = intake_.room_for_a_huge_page();
  while (!room.try_acquire()) co_await sleep_until(clock_.now() + 100ms);
  const auto release = [](std::binary_semaphore* taken) { taken->release(); };
  const std::unique_ptr<std::binary_semaphore, decltype(release)> held{&room, release};
  order.max_bytes = huge_page_bytes;
  co_return co_await attempt(order);
}

Task<LogClient::Attempt> LogClient::attempt(const Order& order) {
  if (limiter_) co_await sleep_until(limiter_->reserve(1, clock_.now()));
  const TimePoint sent_at = clock_.now();
  if (cancelled_) throw Deferred{};
  if (sent_at < pacer_.paused_until()) co_return Attempt{.reply = Reply::throttled};
  runtime::Call call{*circuit_, clock_};
  if (!call.admitted()) {
    // A closed circuit that refuses is injecting faults, and gives no time to wait for.
    if (circuit_->status().breaker.state == runtime::BreakerState::closed) pacer_.pause_until(sent_at + 100ms);
    throw Deferred{};
  }

  const std::size_t in_flight = ++in_flight_;
  Attempt made = co_await send(order);
  --in_flight_;
  if (cancelled_ || made.too_large) call.finish(CallResult::neutral);
  if (cancelled_) throw Deferred{};
  if (made.too_large) co_return made;
  observer_.source_replied(circuit_->name(), made.reply, made.error);
  // A log that gives entries but no proofs must still be read, and at its own pace.
  const bool is_excused = order.kind == Kind::proof && made.reply == Reply::outage;
  if (!is_excused && adapt(order.kind, made, sent_at, in_flight)) note_trouble(order.kind, made);
  call.finish(is_excused ? CallResult::neutral : result_of(made.reply), made.error);
  if (made.reply == Reply::outage) keeper_.wake();
  co_return made;
}

Task<LogClient::Attempt> LogClient::send(const Order& order) {
  const TimePoint sent_at = clock_.now();
  try {
    // Each poll starts over, so a quiet log keeps few connections, and uses those before they have aged out.
    if (order.kind == Kind::head) requests_ = 0;
    net::HttpClient& http = pools_[requests_++ % pools_.size()];
    net::Response response = co_await http.get({.url = order.url,
                                                .headers = {{"User-Agent", settings_.user_agent}},
                                                .timeout = timeout_for(order.kind, settings_),
                                                .max_body = order.max_bytes});
    intake_.bandwidth().charge(response.bytes_received, sent_at);
    if (response.status == 200) {
      const std::size_t size = response.body.size();
      order.read(response.body);
      if (order.kind == Kind::page) bytes_received_ = response.bytes_received;
      if (order.kind == Kind::page) page_bytes_ = std::max(size, page_bytes_ / 2);
      co_return Attempt{.reply = Reply::answer, .found = true};
    }
    if (means_absent(order.kind, response.status)) co_return Attempt{.reply = Reply::answer};
    co_return Attempt{.reply = response.status == 429 ? Reply::throttled : Reply::outage,
                      .error = fmt::format("HTTP {}", response.status),
                      .requested_pause = net::retry_after(response.headers, std::chrono::system_clock::now())};
  } catch (const net::TooLarge& error) {
    co_return Attempt{.error = error.what(),
                      .too_large = order.kind != Kind::head && order.max_bytes < huge_page_bytes};
  } catch (const std::runtime_error& error) {
    co_return Attempt{.error = error.what()};
  }
}

bool LogClient::adapt(Kind kind, const Attempt& attempt, TimePoint sent_at, std::size_t in_flight) {
  const TimePoint now = clock_.now();
  if (attempt.found) pacer_.answered(sent_at);
  if (attempt.found && kind == Kind::page) window_.answered(now - sent_at, in_flight);
  if (attempt.reply == Reply::answer) return true;
  troubled_.notify();
  if (attempt.reply == Reply::outage) {
    if (pacer_.failed(sent_at, attempt.requested_pause, now)) window_.failed();
    return true;
  }
  window_.throttled();
  if (!pacer_.throttled(sent_at, attempt.requested_pause, now)) return attempt.requested_pause >= pause_of_concern;
  if (pools_.size() < max_pools) pools_.emplace_back(network_, strand_);
  return true;
}

void LogClient::note_trouble(Kind kind, const Attempt& attempt) {
  if (kind == Kind::proof) return;
  Trouble& trouble = kind == Kind::head ? head_trouble_ : page_trouble_;
  if (attempt.found) trouble = {};
  if (attempt.reply == Reply::outage) trouble.error = attempt.error;
  if (attempt.reply == Reply::throttled &&
      (++trouble.throttles >= throttles_before_concern || attempt.requested_pause >= pause_of_concern)) {
    trouble.error = "the log keeps answering HTTP 429; setting sources.ct.contact may help";
    observer_.warn(circuit_->name(), trouble.error);
  }
}

void LogClient::note_missing(model::Range range, TimePoint asked_at) {
  if (pacer_.failed(asked_at, std::nullopt, clock_.now())) window_.throttled();
  ++page_trouble_.misses;
  if (!lacks_entries()) return;
  page_trouble_.error = fmt::format("the log does not serve entry {}, which its signed head covers", range.begin);
  observer_.warn(circuit_->name(), page_trouble_.error);
}

void LogClient::book_page(std::uint64_t page_size) {
  page_size_ = page_size;
  pacer_.take_turn(clock_.now());
}

Task<> LogClient::sleep_until(TimePoint when) {
  if (clock_.now() < when) {
    const auto sleeper = sleepers_.emplace(sleepers_.end(), strand_, clock_);
    while (!cancelled_ && clock_.now() < when) co_await sleeper->wait_until(when);
    sleepers_.erase(sleeper);
  }
  if (cancelled_) throw Deferred{};
}

void LogClient::cancel() {
  cancelled_ = true;
  for (net::HttpClient& pool : pools_) pool.cancel();
  for (const runtime::Signal& sleeper : sleepers_) sleeper.notify();
}

bool LogClient::lacks_entries() const { return page_trouble_.misses >= misses_before_concern; }

TimePoint LogClient::ready_at() const { return std::max(pacer_.next_turn(), circuit_->status().breaker.refuses_until); }

std::size_t LogClient::window(std::uint64_t pages_behind) const {
  return circuit_->status().breaker.state == runtime::BreakerState::closed ? window_.width_for(pages_behind) : 1;
}

std::string LogClient::error() const {
  const runtime::CircuitStatus status = circuit_->status();
  if (status.breaker.disabled) return "its breaker is disabled";
  if (status.breaker.state != runtime::BreakerState::closed) return status.last_error;
  return head_trouble_.error.empty() ? page_trouble_.error : head_trouble_.error;
}

}  // namespace weir::lanes
