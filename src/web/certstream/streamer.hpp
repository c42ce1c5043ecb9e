#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <set>

#include "broadcast.hpp"
#include "issuers.hpp"
#include "weir/runtime/byte_budget.hpp"
#include "weir/web/recent_set.hpp"

namespace weir::web {

struct TappedPage {
  model::LogInfo log;
  std::uint64_t first_index = 0;
  sources::ct::Leaves leaves;
  runtime::ByteClaim claim;
};

struct Streams {
  std::shared_ptr<Broadcast> lite;
  std::shared_ptr<Broadcast> full;
  std::shared_ptr<Broadcast> domains_only;

  [[nodiscard]] std::array<Broadcast*, 3> all() const { return {lite.get(), full.get(), domains_only.get()}; }
};

/// Turns pages into the messages of those streams that have clients. Use it from its executor's one thread.
class Streamer {
 public:
  Streamer(boost::asio::any_io_executor executor, Streams streams, net::Network& network, std::string user_agent);

  void take(TappedPage page);

 private:
  using Queue = std::deque<TappedPage>;

  /// Each runs for as long as its queue has pages.
  runtime::Task<> stream_pages();
  runtime::Task<> fetch_issuers();

  void enqueue(Queue& queue, TappedPage page, runtime::Task<> (Streamer::*work)());
  [[nodiscard]] std::set<model::Hash> missing_issuers(const TappedPage& page) const;
  void stream_entry(const TappedPage& page, std::size_t position);

  boost::asio::any_io_executor executor_;
  Streams streams_;
  net::Network& network_;
  Issuers issuers_;
  /// Made for the first page.
  std::optional<RecentSet> sent_;
  Queue ready_;
  /// They wait apart, so that a log that is slow to give an issuer holds up no other page.
  Queue lacking_issuers_;
};

}  // namespace weir::web
