#pragma once

#include <map>
#include <memory>
#include <string>

#include "weir/runtime/topology.hpp"

namespace weir::app {

using Labels = std::map<std::string, std::string>;

struct Metric {
  /// Without the prefix `weir_`. A name that ends in `_total` is a counter.
  const char* name;
  const char* help;
};

/// Series that are read off their owners for one scrape.
class Scrape {
 public:
  Scrape();
  Scrape(const Scrape&) = delete;
  Scrape& operator=(const Scrape&) = delete;
  ~Scrape();

  void add(const Metric& metric, const Labels& labels, double value);
  /// `unit` is what the histogram's 1 stands for.
  void add(const Metric& metric, const Labels& labels, const runtime::Histogram& histogram, double unit);

  /// In the text exposition format.
  [[nodiscard]] std::string render() const;

 private:
  friend class Counters;
  struct Families;
  std::unique_ptr<Families> families_;
};

/// Series that count events. Each call takes a lock, so report by the page or batch. Safe from any thread.
class Counters {
 public:
  Counters();
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters();

  /// Adding zero makes a series exist before its first event, which `rate()` needs.
  void add(const Metric& counter, const Labels& labels, double amount = 1);
  void copy_to(Scrape& scrape) const;

 private:
  struct Registry;
  std::unique_ptr<Registry> registry_;
};

}  // namespace weir::app
