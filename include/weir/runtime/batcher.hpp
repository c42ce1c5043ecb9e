#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "weir/runtime/pipeline_settings.hpp"
#include "weir/runtime/stages.hpp"

namespace weir::runtime {

/// Collects records into batches, one open batch for each key and partition. A deadline belongs to its batch, so none
/// can release a later one.
template <class Item>
class Batcher {
 public:
  explicit Batcher(BatcherSettings settings) : settings_{std::move(settings)} {}

  void add(Record<Item>&& record, Route route, std::size_t partition, TimePoint now) {
    auto open = std::ranges::find_if(
        open_, [&](const Open& one) { return one.batch.key == route.key && one.batch.partition == partition; });
    if (open != open_.end() && open->size + route.size > settings_.batch_size) {
      close(open, Trigger::size);
      open = open_.end();
    }
    if (open == open_.end()) {
      if (open_.size() >= settings_.max_open_batches) close(open_.begin(), Trigger::flush);
      open = open_.insert(open_.end(), {.batch = {.key = route.key, .partition = partition},
                                        .deadline = now + settings_.batch_timeout});
      if (!spare_.empty()) {
        open->batch.records = std::move(spare_.back());
        spare_.pop_back();
      }
    }
    open->batch.records.push_back(std::move(record));
    open->size += std::max(route.size, 1U);
    if (open->size >= settings_.batch_size) return close(open, Trigger::size);
    if (route.flush) close(open, Trigger::flush);
  }

  void close_if_due(TimePoint now) {
    while (deadline() <= now) close(open_.begin(), Trigger::timeout);
  }

  void flush() {
    while (!open_.empty()) close(open_.begin(), Trigger::flush);
  }

  /// The batch that has waited longest, of this partition if one is given.
  [[nodiscard]] std::optional<Batch<Item>> take(std::optional<std::size_t> partition = std::nullopt) {
    const auto next = partition ? std::ranges::find(ready_, *partition, &Batch<Item>::partition) : ready_.begin();
    if (next == ready_.end()) return std::nullopt;
    Batch<Item> batch = std::move(*next);
    ready_.erase(next);
    return batch;
  }

  /// Takes a finished batch's memory for a later one.
  void recycle(Batch<Item>&& batch) {
    batch.records.clear();
    if (spare_.size() < 2 * settings_.concurrency) spare_.push_back(std::move(batch.records));
  }

  /// There are as many batches waiting as there are workers, so more records would only pile up.
  [[nodiscard]] bool full() const { return settings_.applies_backpressure && ready_.size() >= settings_.concurrency; }
  /// Records that it could take before it is full, if each has size 1.
  [[nodiscard]] std::size_t room() const {
    return ready_.size() >= settings_.concurrency ? 0
                                                  : ((settings_.concurrency - ready_.size()) * settings_.batch_size) -
                                                        (open_.empty() ? 0 : open_.front().size);
  }
  [[nodiscard]] TimePoint deadline() const { return open_.empty() ? never : open_.front().deadline; }
  [[nodiscard]] const BatcherSettings& settings() const { return settings_; }

 private:
  struct Open {
    Batch<Item> batch;
    std::size_t size = 0;
    TimePoint deadline;
  };

  void close(std::vector<Open>::iterator open, Trigger trigger) {
    open->batch.trigger = trigger;
    ready_.push_back(std::move(open->batch));
    open_.erase(open);
  }

  BatcherSettings settings_;
  /// Oldest first, and so by deadline.
  std::vector<Open> open_;
  std::deque<Batch<Item>> ready_;
  std::vector<std::vector<Record<Item>>> spare_;
};

}  // namespace weir::runtime
