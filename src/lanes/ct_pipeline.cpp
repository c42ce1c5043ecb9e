#include "weir/lanes/ct_pipeline.hpp"

#include <atomic>

#include "weir/lanes/entry_examiner.hpp"
#include "weir/model/source_names.hpp"
#include "weir/runtime/pipeline.hpp"
#include "weir/sources/ct/merkle.hpp"
#include "weir/store/ct_entries.hpp"

namespace weir::lanes {
namespace {

using model::LogEntry;
using runtime::Outcome;
using runtime::Task;
using Batch = runtime::Batch<LogEntry>;
using Router = runtime::Router<LogEntry>;

/// Positions in `CtSettings::pipeline.batchers`.
constexpr std::size_t enrich_batcher = 0;
constexpr std::size_t index_batcher = 1;
/// Follows the configured batchers.
constexpr std::size_t large_batcher = 2;

/// A record counts once against a batch's size, and once more for each this many names.
constexpr std::size_t names_per_batch_slot = 8;
/// A certificate with more names goes to `large_batcher`.
constexpr std::size_t max_regular_hit_names = 100;
constexpr std::size_t max_regular_archive_names = 500;

/// Its queue is bounded by each log's byte budget, so a log full of large certificates delays only itself.
runtime::BatcherSettings make_large_batcher_settings() {
  return {.name = "large",
          .batch_size = 250,
          .batch_timeout = std::chrono::milliseconds{50},
          .applies_backpressure = false};
}

std::size_t select_batcher(const LogEntry& entry) {
  const std::size_t name_count = entry.certificate.names.size();
  if (entry.is_hit()) return name_count > max_regular_hit_names ? large_batcher : enrich_batcher;
  return name_count > max_regular_archive_names ? large_batcher : index_batcher;
}

std::size_t writers(const CtSettings& settings) {
  const auto& batchers = settings.pipeline.batchers;
  return batchers.at(enrich_batcher).concurrency + (settings.archive ? batchers.at(index_batcher).concurrency : 0) +
         make_large_batcher_settings().concurrency + runtime::dead_letter_batcher().concurrency;
}

}  // namespace

class CtPipeline::Parts {
 public:
  Parts(const LaneEnvironment& environment, const CtSettings& settings, const watch::Rules& rules, CtIntake& intake)
      : rules_{rules},
        archive_{settings.archive},
        observer_{*environment.observer},
        tap_{environment.tap},
        hit_settings_{make_hit_settings(rules.settings(), *environment.services)},
        database_{environment.database, writers(settings)} {
    runtime::PipelineSettings pages = settings.pipeline;
    pages.rate.reset();  // the intake applies it, to entries
    pages.batchers.push_back(make_large_batcher_settings());
    const auto write = [this](Batch& batch) { return write_entries(batch); };
    pipeline_ = std::make_shared<runtime::Pipeline<Page, LogEntry>>(
        environment.context, pages,
        runtime::Stages<Page, LogEntry>{
            .produce = [&intake](std::size_t demand, std::vector<Page>& out) { intake.pages().take(out, demand); },
            .finish =
                [&intake](std::vector<Page>& out) {
                  intake.pages().close();
                  intake.pages().take(out);
                },
            .weigh = [](const Page& page) { return page.range.size(); },
            .process = [this](Page& page, Router& router) { process(page, router); },
            .batchers = {write, write, [this](Batch& batch) { return write_large_entries(batch); }},
            .bury = [this](Batch& batch) { return write_dead_letters(batch); },
            .acknowledge = [this](Page&& page, const runtime::Tally& tally) { acknowledge(std::move(page), tally); },
            .on_error =
                [this](std::string_view stage, std::string_view error) {
                  observer_.warn("ct pipeline", std::string{stage} + " will try again: " + std::string{error});
                }});
    intake.feed(pipeline_);
  }

 private:
  friend class CtPipeline;

  void process(Page& page, Router& router) const {
    EntryExaminer examiner{rules_, archive_ && !is_archive_paused_};
    std::size_t bytes_routed = 0;
    page.hashes.reserve(page.leaves.size());
    for (std::size_t i = 0; i < page.leaves.size(); ++i) {
      const std::string_view leaf = page.leaves[i];
      page.hashes.push_back(sources::ct::leaf_hash(leaf));
      const auto placed = [&](LogEntry entry) {
        entry.lease = page.owner->lease();
        entry.log_name = page.owner->log().name;
        entry.index = page.range.begin + i;
        entry.leaf = leaf;
        bytes_routed += 2 * leaf.size();
        return entry;
      };
      try {
        if (std::optional<LogEntry> wanted = examiner.examine(leaf)) {
          const std::size_t batcher = select_batcher(*wanted);
          const auto size = static_cast<std::uint32_t>(1 + (wanted->certificate.names.size() / names_per_batch_slot));
          // A large record waits as its leaf alone, which takes a fraction of the memory.
          router.send(batcher, placed(batcher == large_batcher ? LogEntry{} : std::move(*wanted)), {.size = size});
        }
      } catch (const model::Malformed& error) {
        router.reject(placed({}), "decode", error.what());
      }
    }
    if (!page.leaves.extras().empty()) tap_->offer(page.owner->log(), page.range.begin, std::move(page.leaves));
    page.leaves.release();
    page.claim.resize((page.hashes.size() * sizeof(model::Hash)) + bytes_routed);
  }

  template <class Write>
  Task<> write(Batch& batch, Write write_records) {
    std::vector<Outcome> outcomes;
    co_await database_.transact([&](store::Transaction& transaction) {
      outcomes = write_records(transaction, watchlist_number_, batch.records);
    });
    for (std::size_t i = 0; i < outcomes.size(); ++i) batch.records[i].outcome = outcomes[i];
  }

  Task<> write_entries(Batch& batch) {
    std::vector<store::EntryFinding> findings;
    try {
      co_await write(batch, [&](store::Transaction& transaction, std::int32_t watchlist, store::EntryRecords records) {
        store::WrittenEntries written = store::write_entries(transaction, watchlist, records, hit_settings_);
        findings = std::move(written.findings);
        return std::move(written.outcomes);
      });
    } catch (const store::TimedOut& error) {
      // The pipeline halves a rejected batch. A single record is retried instead, since a timeout is not its fault.
      if (batch.records.size() > 1) throw runtime::Rejected{error.what()};
      throw;
    }
    for (const auto& [entry, finding] : findings) observer_.certificate_found(*entry, finding);
    report_dead_letters(batch);
  }

  Task<> write_large_entries(Batch& batch) {
    EntryExaminer examiner{rules_, true};
    for (auto& record : batch.records) {
      LogEntry entry = examiner.examine(record.item.leaf).value();
      copy_location(record.item, entry);
      record.item = std::move(entry);
    }
    co_await write_entries(batch);
  }

  Task<> write_dead_letters(Batch& batch) {
    co_await write(batch, store::write_dead_letters);
    report_dead_letters(batch);
  }

  void report_dead_letters(const Batch& batch) {
    for (const auto& record : batch.records) {
      if (record.outcome != Outcome::dead) continue;
      const runtime::Failure failure = store::get_failure(record);
      observer_.dead_letter(model::log_source(record.item.log_name), failure.stage, failure.error);
    }
  }

  void acknowledge(Page&& page, const runtime::Tally& tally) {
    observer_.records_settled(tally);
    page.durable = tally[Outcome::handed_back] == 0;
    const std::shared_ptr<PageOwner> owner = page.owner;
    owner->take_back(std::move(page));
  }

  const watch::Rules& rules_;
  bool archive_;
  std::atomic<bool> is_archive_paused_ = false;
  Observer& observer_;
  PageTap* tap_;
  store::HitSettings hit_settings_;
  std::atomic<std::int32_t> watchlist_number_ = 0;
  store::Database database_;
  std::shared_ptr<runtime::Pipeline<Page, LogEntry>> pipeline_;
};

CtPipeline::CtPipeline(const LaneEnvironment& environment, const CtSettings& settings, const watch::Rules& rules,
                       CtIntake& intake)
    : parts_{std::make_unique<Parts>(environment, settings, rules, intake)} {}

CtPipeline::~CtPipeline() = default;

runtime::Actor& CtPipeline::actor() { return *parts_->pipeline_; }

runtime::Topology CtPipeline::topology() const { return parts_->pipeline_->topology(); }

void CtPipeline::set_watchlist(std::int32_t number) { parts_->watchlist_number_ = number; }

void CtPipeline::set_archive_paused(bool is_paused) { parts_->is_archive_paused_ = is_paused; }

void CtPipeline::abandon() {
  parts_->pipeline_->abandon();
  parts_->database_.shut_down();
}

}  // namespace weir::lanes
