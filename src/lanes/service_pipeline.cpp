#include "weir/lanes/service_pipeline.hpp"

#include <fmt/format.h>

#include "weir/sources/services.hpp"

namespace weir::lanes {

using runtime::Outcome;
using runtime::Task;

ServicePipeline::ServicePipeline(const LaneEnvironment& environment, const sources::Service& service,
                                 const runtime::PipelineSettings& settings, store::Database& database,
                                 std::function<void()> settled)
    : service_{service},
      database_{database},
      observer_{*environment.observer},
      enrich_{sources::enricher_of(*environment.services)},
      trust_{environment.rules->settings().trust},
      capacity_{settings.concurrency * settings.max_demand} {
  pipeline_ = std::make_shared<runtime::Pipeline<Fetched>>(
      environment.context, settings,
      runtime::Stages<Fetched>{
          .produce = [this](std::size_t demand, std::vector<Fetched>& out) { mailbox_.take(out, demand); },
          .finish =
              [this](std::vector<Fetched>& out) {
                mailbox_.close();
                mailbox_.take(out);
              },
          .process = std::bind_front(&ServicePipeline::process, this),
          .on_failure = [](Fetched& fetched, const std::string& error,
                           runtime::Router<Fetched>& router) { router.reject(std::move(fetched), "decode", error); },
          .batchers = {std::bind_front(&ServicePipeline::write, this)},
          .bury = std::bind_front(&ServicePipeline::bury, this),
          .acknowledge =
              [this, settled = std::move(settled)](Fetched&& /*fetched*/, const runtime::Tally& /*tally*/) {
                --unsettled_;
                settled();
              },
          .on_error =
              [this](std::string_view stage, std::string_view error) {
                if (stage == "processors") return;  // reported as a dead letter
                observer_.warn(service_.name() + " pipeline", fmt::format("{} will try again: {}", stage, error));
              }});
}

void ServicePipeline::offer(Fetched fetched) {
  ++unsettled_;
  if (!mailbox_.try_send(fetched)) --unsettled_;
  pipeline_->wake();
}

runtime::Actor& ServicePipeline::actor() { return *pipeline_; }

runtime::Topology ServicePipeline::topology() const { return pipeline_->topology(); }

void ServicePipeline::abandon() { pipeline_->abandon(); }

void ServicePipeline::process(Fetched& fetched, runtime::Router<Fetched>& router) const {
  if (const std::string error = fetched.error; !error.empty()) return router.reject(std::move(fetched), "fetch", error);
  fetched.seen = service_.read(fetched.held.job, fetched.response);
  router.send(0, std::move(fetched));
}

Task<> ServicePipeline::write(Batch& batch) {
  std::vector<const Fetched*> responses(batch.records.size());
  std::ranges::transform(batch.records, responses.begin(), [](const auto& record) { return &record.item; });
  Recorded recorded;
  co_await database_.transact([&](store::Transaction& transaction) {
    recorded = record_answers(transaction, service_, enrich_, responses, trust_);
  });
  for (std::size_t i = 0; i < responses.size(); ++i) {
    batch.records[i].outcome = recorded.outcomes[i];
    const Fetched& fetched = *responses[i];
    if (fetched.seen.caveat.empty() || !fetched.held.job.watched) continue;
    observer_.warn(service_.name() + " answer", fetched.held.job.question.text() + ": " + fetched.seen.caveat);
  }
  for (const model::Finding& finding : recorded.findings) observer_.finding_made(finding);
}

Task<> ServicePipeline::bury(Batch& batch) {
  for (auto& record : batch.records) {
    // One transaction for each, since the lock on the queue must be the last that one takes.
    Outcome outcome{};
    co_await database_.transact(
        [&](store::Transaction& transaction) { outcome = record_failure(transaction, record.item, *record.failure); });
    record.outcome = outcome;
    const std::string error = record.item.held.job.question.text() + ": " + record.failure->error;
    if (outcome == Outcome::dead) observer_.dead_letter(service_.name(), record.failure->stage, error);
    if (outcome == Outcome::duplicate) observer_.warn(service_.name() + " failed again", error);
  }
}

}  // namespace weir::lanes
