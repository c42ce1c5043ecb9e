#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <iterator>
#include <limits>
#include <mutex>
#include <vector>

namespace weir::runtime {

/// A bounded queue between threads. A full or closed mailbox refuses, and the sender keeps the message.
template <class Message>
class Mailbox {
 public:
  explicit Mailbox(std::size_t capacity) : capacity_{capacity} {}

  [[nodiscard]] bool try_send(Message& message) {
    const std::scoped_lock lock{mutex_};
    if (closed_ || messages_.size() >= capacity_) return false;
    messages_.push_back(std::move(message));
    return true;
  }

  /// Appends the oldest messages to `out`. What was sent before `close` can still be taken.
  void take(std::vector<Message>& out, std::size_t at_most = std::numeric_limits<std::size_t>::max()) {
    const std::scoped_lock lock{mutex_};
    const auto end = messages_.begin() + static_cast<std::ptrdiff_t>(std::min(at_most, messages_.size()));
    std::move(messages_.begin(), end, std::back_inserter(out));
    messages_.erase(messages_.begin(), end);
  }

  void close() {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
  }

  [[nodiscard]] std::size_t size() const {
    const std::scoped_lock lock{mutex_};
    return messages_.size();
  }

 private:
  mutable std::mutex mutex_;
  std::deque<Message> messages_;
  std::size_t capacity_;
  bool closed_ = false;
};

}  // namespace weir::runtime
