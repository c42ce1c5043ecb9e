#include "weir/app/metrics.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include <prometheus/counter.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace weir::app {
namespace {

using prometheus::MetricType;

std::string full_name(const Metric& metric) { return std::string{"weir_"} + metric.name; }

}  // namespace

struct Scrape::Families {
  prometheus::ClientMetric& add_series(const Metric& metric, MetricType type, const Labels& labels) {
    auto family = std::ranges::find(all, full_name(metric), &prometheus::MetricFamily::name);
    if (family == all.end())
      family = all.insert(family, {.name = full_name(metric), .help = metric.help, .type = type});
    prometheus::ClientMetric& series = family->metric.emplace_back();
    for (const auto& [name, value] : labels) series.label.push_back({.name = name, .value = value});
    return series;
  }

  std::vector<prometheus::MetricFamily> all;
};

Scrape::Scrape() : families_{std::make_unique<Families>()} {}

Scrape::~Scrape() = default;

void Scrape::add(const Metric& metric, const Labels& labels, double value) {
  if (std::string_view{metric.name}.ends_with("_total")) {
    families_->add_series(metric, MetricType::Counter, labels).counter.value = value;
  } else {
    families_->add_series(metric, MetricType::Gauge, labels).gauge.value = value;
  }
}

void Scrape::add(const Metric& metric, const Labels& labels, const runtime::Histogram& histogram, double unit) {
  auto& series = families_->add_series(metric, MetricType::Histogram, labels).histogram;
  series.sample_sum = static_cast<double>(histogram.sum) * unit;
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    series.sample_count += histogram.counts.at(i);
    const bool bounded = i < runtime::Histogram::bounded_buckets;
    series.bucket.push_back({.cumulative_count = series.sample_count,
                             .upper_bound = bounded ? static_cast<double>(runtime::Histogram::bound(i)) * unit
                                                    : std::numeric_limits<double>::infinity()});
  }
}

std::string Scrape::render() const { return prometheus::TextSerializer{}.Serialize(families_->all); }

struct Counters::Registry {
  std::mutex mutex;
  prometheus::Registry series;
  std::map<std::string_view, prometheus::Family<prometheus::Counter>*> families;
};

Counters::Counters() : registry_{std::make_unique<Registry>()} {}

Counters::~Counters() = default;

void Counters::add(const Metric& counter, const Labels& labels, double amount) {
  const std::scoped_lock lock{registry_->mutex};
  auto*& family = registry_->families[counter.name];
  if (family == nullptr)
    family = &prometheus::BuildCounter().Name(full_name(counter)).Help(counter.help).Register(registry_->series);
  family->Add(labels).Increment(amount);
}

void Counters::copy_to(Scrape& scrape) const {
  std::ranges::move(registry_->series.Collect(), std::back_inserter(scrape.families_->all));
}

}  // namespace weir::app
