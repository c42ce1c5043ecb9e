#include "event_feed.hpp"

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>

#include "weir/model/json_text.hpp"
#include "weir/store/finding_events.hpp"

namespace weir::web {

namespace asio = boost::asio;
using namespace std::chrono_literals;

EventFeed::EventFeed(store::Database& database, std::string last_event_id, std::shared_ptr<void> ticket)
    : database_{database}, cursor_{std::move(last_event_id)}, ticket_{std::move(ticket)} {}

runtime::Task<> EventFeed::begin() {
  const bool resumes = !cursor_.empty();
  co_await read();
  // With the id in it, a client that is cut off right after it still misses nothing.
  unsent_.insert(0, fmt::format("event: ready\n{}data: {{}}\n\n", resumes ? "" : "id: " + cursor_ + '\n'));
}

runtime::Task<std::vector<net::Chunk>> EventFeed::next() {
  if (unsent_.empty()) {
    asio::steady_timer pause{co_await asio::this_coro::executor, more_ ? 0ms : 1000ms};
    co_await pause.async_wait(asio::use_awaitable);
    co_await read();
  }
  co_return std::vector{std::make_shared<const std::string>(std::exchange(unsent_, {}))};
}

runtime::Task<> EventFeed::read() {
  co_await database_.transact(
      [this](store::Transaction& transaction) {
        const store::FindingEvents events = store::read_finding_events(transaction, cursor_);
        for (const store::Report& finding : events.findings)
          unsent_ += "event: finding\ndata: " + model::serialize_json(finding) + "\n\n";
        unsent_ += "id: " + events.cursor + "\n\n";
        cursor_ = events.cursor;
        more_ = events.more;
      },
      10s);
}

}  // namespace weir::web
