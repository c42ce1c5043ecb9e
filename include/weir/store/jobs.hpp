#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/model/job.hpp"
#include "weir/runtime/time.hpp"
#include "weir/store/sql.hpp"

/// The durable queue. A transaction that adds or finishes jobs does so last, after its graph and findings.
namespace weir::store {

/// A job as one process holds it.
struct HeldJob {
  /// Zero for a job that is not in the queue.
  std::int64_t id = 0;
  std::int32_t claim = 0;
  model::Job job;
  unsigned failures = 0;
  unsigned strikes = 0;
  std::int64_t answers_seen = 0;
};

/// Leaves out those with a fresh answer. One that is queued already keeps the higher priority.
void enqueue(Transaction& transaction, const std::vector<model::Job>& jobs);

struct JobWish {
  std::string gate;
  std::string holder;
  runtime::Duration lease{};
  bool can_pay = true;
  /// For a probe, which should not be the job that keeps failing.
  bool least_failed = false;
};

/// The best job that is ready.
[[nodiscard]] std::optional<HeldJob> claim_job(Transaction& transaction, const JobWish& wish);
/// Puts it back with its failures as they now are, to be ready after `pause`.
void return_job(Transaction& transaction, const HeldJob& held, runtime::Duration pause, const std::string& error);
/// Puts back all that an installation holds.
void release_jobs(Transaction& transaction, const std::string& holder);

/// The `id` and `claim` of a held job.
using JobClaim = std::pair<std::int64_t, std::int32_t>;

/// Locks those that are still this process's, and says of each whether it is watched by now.
[[nodiscard]] std::map<JobClaim, bool> fence_jobs(Transaction& transaction, std::span<const HeldJob* const> jobs);
/// Readies a fenced job for its next call.
void continue_job(Transaction& transaction, const HeldJob& held, const std::string& cursor);
/// Removes a fenced job. Its poll comes again after its interval, or within a day if it has failed.
void finish_job(Transaction& transaction, const HeldJob& held, bool succeeded);

}  // namespace weir::store
