#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/job.hpp"
#include "weir/store/sql.hpp"

/// The dead letters of services.
namespace weir::store {

struct JobLetter {
  model::Job job;
  /// The last response, if there was one.
  unsigned status = 0;
  std::string body;
  std::string stage;
  std::string error;
  unsigned attempts = 1;
};

/// Returns whether it is new.
bool write_job_letter(Transaction& transaction, const JobLetter& letter);
/// For jobs, all of one source, that are wanted again each round. It leaves out those buried within the hour.
void enqueue_unless_failed(Transaction& transaction, std::vector<model::Job> jobs);
/// Deletes it and returns it, unless it is gone or is a log entry's.
[[nodiscard]] std::optional<JobLetter> take_job_letter(Transaction& transaction, std::int64_t id);

}  // namespace weir::store
