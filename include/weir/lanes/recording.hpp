#pragma once

#include <span>
#include <vector>

#include "weir/net/http.hpp"
#include "weir/runtime/record.hpp"
#include "weir/sources/service.hpp"
#include "weir/store/jobs.hpp"

/// Writes what a service's responses came to, for the daemon, `weir lookup` and replays alike.
namespace weir::lanes {

struct Fetched {
  store::HeldJob held;
  net::Response response;
  /// Why the job has failed for good, if it has.
  std::string error;
  /// Filled in by a processor.
  model::Observation seen;
};

struct Recorded {
  /// For each response. It is `handed_back` if its job has passed to another holder.
  std::vector<runtime::Outcome> outcomes;
  /// The new ones.
  std::vector<model::Finding> findings;
};

/// Writes the graph, findings, facts and answers, and moves the jobs on. A response without a queued job is compared
/// with nothing and leads to no call. `trust` matters only to polls.
Recorded record_answers(store::Transaction& transaction, const sources::Service& service, const model::Enricher& enrich,
                        std::span<const Fetched* const> responses, const model::TrustSettings& trust = {});

/// Keeps the response as a dead letter, and ends its job.
runtime::Outcome record_failure(store::Transaction& transaction, const Fetched& fetched,
                                const runtime::Failure& failure);

}  // namespace weir::lanes
