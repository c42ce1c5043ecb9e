#include "weir/sources/service.hpp"

namespace weir::sources {
namespace {

/// Behind the findings that alert, and ahead of those that do not.
constexpr int poll_priority = 50;
constexpr int follow_up_discount = 10;

}  // namespace

model::Job Service::ask(std::string kind, std::string subject, bool paid) const {
  return {.question = {.source = name(), .kind = std::move(kind), .subject = std::move(subject)}, .paid = paid};
}

model::Job Service::poll(model::Job job) const {
  job.priority = poll_priority;
  job.watched = true;
  job.fresh_for = std::chrono::ceil<std::chrono::seconds>(profile.poll_interval.value_or(model::forever));
  return job;
}

model::Job Service::look_into(model::Job job, int priority) {
  job.priority = priority;
  job.fresh_for = std::chrono::days{1};
  return job;
}

model::Job Service::follow_up(model::Job job, const model::Job& cause) {
  return look_into(std::move(job), cause.priority - follow_up_discount);
}

}  // namespace weir::sources
