#include "weir/lanes/routing.hpp"

#include <algorithm>

#include "weir/lanes/service_client.hpp"
#include "weir/store/answers.hpp"
#include "weir/store/job_letters.hpp"
#include "weir/store/schedule.hpp"

namespace weir::lanes {
namespace {

void route_by(store::Transaction& transaction, const sources::Service& service, const std::string& directory) {
  const std::vector<store::HeldJob> jobs = store::peek_jobs(transaction, service.name() + ':');
  std::vector<model::Question> questions(jobs.size());
  std::ranges::transform(jobs, questions.begin(), [](const store::HeldJob& held) { return held.job.question; });
  std::vector<store::Route> routes;
  for (const std::string& base : service.route(questions, directory)) {
    routes.push_back(
        {.job = jobs.at(routes.size()).id, .gate = base.empty() ? "" : gate_at(service, base), .base_url = base});
  }
  store::assign_routes(transaction, routes);
}

}  // namespace

void route_jobs(store::Transaction& transaction, const sources::Service& service) {
  const std::optional<model::Job> directory = service.directory();
  if (!directory) return route_by(transaction, service, {});
  // An old directory serves while a new one is fetched.
  if (const auto listed = store::read_answer(transaction, directory->question))
    route_by(transaction, service, listed->summary);
  store::enqueue_unless_failed(transaction, {*directory});
}

void copy_jobs(store::Transaction& transaction, const sources::Service& stand_in) {
  std::vector<model::Job> copies;
  for (const store::HeldJob& held :
       store::peek_jobs(transaction, stand_in.profile.stands_in_for, stand_in.profile.kinds)) {
    model::Job& copy = copies.emplace_back(stand_in.interpret(held.job.question.subject, held.job.question.kind));
    copy.priority = held.job.priority;
    copy.fresh_for = std::chrono::days{1};
  }
  store::enqueue_unless_failed(transaction, std::move(copies));
}

}  // namespace weir::lanes
