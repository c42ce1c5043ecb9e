#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <string>

#include <boost/asio/steady_timer.hpp>

#include "weir/net/feed.hpp"
#include "weir/web/certstream.hpp"

namespace weir::web {

/// One stream. Its clients share one backlog of limited size, and one that falls off its end misses messages.
/// `counts` and `has_clients` may be called from any thread; the rest needs its executor's one thread.
class Broadcast : public std::enable_shared_from_this<Broadcast> {
 public:
  Broadcast(const boost::asio::any_io_executor& executor, std::string name, const CertstreamSettings& settings);

  /// From the next message on.
  [[nodiscard]] std::shared_ptr<net::Feed> subscribe();
  void add(std::string_view message);
  /// Lets the clients have what was added.
  void flush();

  [[nodiscard]] bool has_clients() const { return clients_ > 0; }
  [[nodiscard]] StreamCounts counts() const;

 private:
  class Subscriber;
  struct Batch {
    net::Chunk frames;
    std::size_t messages = 0;
  };

  void publish(Batch batch);
  void trim();
  [[nodiscard]] std::uint64_t end() const { return first_ + backlog_.size(); }

  std::string name_;
  std::size_t max_backlog_bytes_;
  std::chrono::milliseconds heartbeat_after_;
  /// Expires when a heartbeat is due, and is cancelled to say that there is more.
  boost::asio::steady_timer quiet_;
  std::string unflushed_;
  std::size_t unflushed_messages_ = 0;
  std::deque<Batch> backlog_;
  std::size_t backlog_bytes_ = 0;
  /// Batches are numbered. These are of the oldest that is kept, and of the next for each client.
  std::uint64_t first_ = 0;
  std::list<std::uint64_t> positions_;
  std::atomic<std::uint64_t> clients_ = 0;
  std::atomic<std::uint64_t> messages_ = 0;
  std::atomic<std::uint64_t> missed_ = 0;
};

}  // namespace weir::web
