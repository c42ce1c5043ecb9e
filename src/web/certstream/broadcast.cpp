#include "broadcast.hpp"

#include <algorithm>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "frames.hpp"

namespace weir::web {
namespace {

namespace asio = boost::asio;

/// What a client that has stalled keeps alive for itself.
constexpr std::size_t max_bytes_in_hand = 2'000'000;

}  // namespace

class Broadcast::Subscriber final : public net::Feed {
 public:
  explicit Subscriber(std::shared_ptr<Broadcast> stream)
      : stream_{std::move(stream)}, position_{stream_->positions_.insert(stream_->positions_.end(), stream_->end())} {
    ++stream_->clients_;
  }
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;

  ~Subscriber() override {
    --stream_->clients_;
    stream_->positions_.erase(position_);
    stream_->trim();
  }

  asio::awaitable<std::vector<net::Chunk>> next() override {
    while (*position_ == stream_->end()) {
      boost::system::error_code woken;
      co_await stream_->quiet_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
      if (*position_ < stream_->end() || woken) continue;
      std::string frame;
      net::append_text_frame(heartbeat_message(), frame);
      stream_->publish({.frames = std::make_shared<const std::string>(std::move(frame))});
    }
    std::vector<net::Chunk> chunks;
    for (std::size_t bytes = 0; *position_ < stream_->end() && bytes < max_bytes_in_hand; ++*position_) {
      bytes += chunks.emplace_back(stream_->backlog_[*position_ - stream_->first_].frames)->size();
    }
    stream_->trim();
    co_return chunks;
  }

 private:
  std::shared_ptr<Broadcast> stream_;
  std::list<std::uint64_t>::iterator position_;
};

Broadcast::Broadcast(const asio::any_io_executor& executor, std::string name, const CertstreamSettings& settings)
    : name_{std::move(name)},
      max_backlog_bytes_{settings.max_backlog_bytes},
      heartbeat_after_{settings.heartbeat_after},
      quiet_{executor} {}

std::shared_ptr<net::Feed> Broadcast::subscribe() {
  if (!has_clients()) quiet_.expires_after(heartbeat_after_);
  return std::make_shared<Subscriber>(shared_from_this());
}

void Broadcast::add(std::string_view message) {
  net::append_text_frame(message, unflushed_);
  ++unflushed_messages_;
}

void Broadcast::flush() {
  if (unflushed_messages_ == 0) return;
  publish(
      {.frames = std::make_shared<const std::string>(unflushed_), .messages = std::exchange(unflushed_messages_, 0)});
  unflushed_.clear();
}

void Broadcast::publish(Batch batch) {
  messages_ += batch.messages;
  backlog_bytes_ += batch.frames->size();
  backlog_.push_back(std::move(batch));
  trim();
  quiet_.expires_after(heartbeat_after_);
}

void Broadcast::trim() {
  const auto is_wanted = [this] { return std::ranges::contains(positions_, first_); };
  while (!backlog_.empty() && (backlog_bytes_ > max_backlog_bytes_ || !is_wanted())) {
    for (std::uint64_t& position : positions_) {
      if (position != first_) continue;
      missed_ += backlog_.front().messages;
      ++position;
    }
    backlog_bytes_ -= backlog_.front().frames->size();
    backlog_.pop_front();
    ++first_;
  }
}

StreamCounts Broadcast::counts() const {
  return {.name = name_, .clients = clients_, .messages = messages_, .missed = missed_};
}

}  // namespace weir::web
