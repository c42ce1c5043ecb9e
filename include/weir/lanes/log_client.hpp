#pragma once

#include <deque>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>

#include "weir/lanes/reader_services.hpp"
#include "weir/net/http_client.hpp"
#include "weir/runtime/pacer.hpp"
#include "weir/runtime/window.hpp"
#include "weir/sources/ct/log_api.hpp"

namespace weir::lanes {

/// The call got no answer, and has already been reported. Make it again later.
class Deferred : public std::exception {};

/// Makes one log's HTTP calls, each through its breaker and within its pace. Use it from one strand.
class LogClient final : public sources::ct::Fetcher {
 public:
  /// `troubled` is notified when a call gets no answer.
  LogClient(const std::string& source, const ReaderServices& services, boost::asio::any_io_executor strand,
            runtime::Clock& clock, runtime::Signal troubled);

  /// Throws `Deferred`. A page is tried once, since its reader may prefer another by then; the rest is retried here.
  runtime::Task<bool> get(Kind kind, std::string url, Read read) override;

  /// Throws `Deferred` if cancelled.
  [[nodiscard]] runtime::Task<> sleep_until(runtime::TimePoint when);
  /// Defers every call, in flight or to come, until `resume`.
  void cancel();
  void resume() { cancelled_ = false; }
  /// Slows down for a log that does not serve entries that it has signed for.
  void note_missing(model::Range range, runtime::TimePoint asked_at);

  /// It has refused the last few pages that it was asked for.
  [[nodiscard]] bool lacks_entries() const;
  /// No page may be asked for before then, unless an operator resets the breaker.
  [[nodiscard]] runtime::TimePoint ready_at() const;
  /// Call it before asking for a page. `page_size` is the most entries that the log is asked for at once.
  void book_page(std::uint64_t page_size);
  /// The log has asked for, or earned, a pause until then.
  [[nodiscard]] runtime::TimePoint paused_until() const { return pacer_.paused_until(); }
  /// How many pages to ask for at once, when this many are to be read.
  [[nodiscard]] std::size_t window(std::uint64_t pages_behind) const;
  /// About how large the next page will be.
  [[nodiscard]] std::size_t page_bytes() const { return page_bytes_; }
  /// The size of the last page, as it was sent.
  [[nodiscard]] std::size_t bytes_received() const { return bytes_received_; }
  /// Why heads or pages are failing; empty if they are not.
  [[nodiscard]] std::string error() const;

 private:
  struct Attempt {
    Reply reply = Reply::outage;
    bool found = false;
    std::string error;
    std::optional<runtime::Duration> requested_pause;
    bool too_large = false;
  };

  /// Since the last good answer to one kind of call.
  struct Trouble {
    std::string error;
    unsigned throttles = 0;
    unsigned misses = 0;
  };

  struct Order {
    Kind kind = Kind::head;
    std::string url;
    Read read;
    std::size_t max_bytes = 0;
  };

  [[nodiscard]] std::size_t usual_limit(Kind kind) const;
  runtime::Task<Attempt> attempt_huge(Order order);
  runtime::Task<Attempt> attempt(const Order& order);
  runtime::Task<Attempt> send(const Order& order);
  /// Returns whether the attempt is news, which a refusal is not if it came with others.
  bool adapt(Kind kind, const Attempt& attempt, runtime::TimePoint sent_at, std::size_t in_flight);
  void note_trouble(Kind kind, const Attempt& attempt);

  const CtSettings& settings_;
  boost::asio::any_io_executor strand_;
  runtime::Clock& clock_;
  Observer& observer_;
  CtIntake& intake_;
  net::Network& network_;
  runtime::Signal troubled_;
  /// Taken in turn. There is one more after each refusal, since some logs count requests by the connection.
  std::deque<net::HttpClient> pools_;
  std::size_t requests_ = 0;
  std::size_t in_flight_ = 0;
  BreakerKeeper& keeper_;
  std::shared_ptr<runtime::Circuit> circuit_;
  runtime::Pacer pacer_;
  runtime::Window window_;
  std::optional<runtime::RateLimiter> limiter_;
  std::list<runtime::Signal> sleepers_;
  bool cancelled_ = false;
  std::size_t page_bytes_ = std::size_t{1500} * 1000;
  std::size_t bytes_received_ = 0;
  std::uint64_t page_size_ = 0;
  Trouble head_trouble_;
  Trouble page_trouble_;
};

}  // namespace weir::lanes
