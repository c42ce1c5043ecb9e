#include "weir/lanes/herald.hpp"

#include <nlohmann/json.hpp>

#include "weir/alerts/messages.hpp"
#include "weir/lanes/alert_service.hpp"
#include "weir/store/alerts.hpp"
#include "weir/store/jobs.hpp"

namespace weir::lanes {

void subscribe(store::Transaction& transaction, const std::string& installation,
               const std::vector<alerts::Target>& targets) {
  std::vector<store::Subscription> subscriptions;
  subscriptions.reserve(targets.size());
  for (const alerts::Target& target : targets) {
    subscriptions.push_back(
        {.target = target.name, .min_score = target.min_score, .digest_score = target.digest_score});
  }
  store::subscribe(transaction, installation, subscriptions);
}

bool queue_messages(store::Transaction& transaction, const alerts::Target& target, bool hurry) {
  std::vector<model::Job> jobs;
  for (const model::AlertQueue queue : store::list_waiting_queues(transaction, target.name)) {
    const std::optional<model::Packing> plan =
        alerts::plan_for(target, store::lock_backlog(transaction, target.name, queue), hurry);
    if (!plan) continue;
    for (const alerts::Message& message :
         alerts::compose(target, *plan, store::pack_alerts(transaction, target.name, *plan)))
      jobs.push_back(job_for(target, message, queue));
  }
  const store::Report retracted =
      store::take_retractions(transaction, target.name, alerts::plan_digest(target, {}, true));
  if (!retracted.at("alerts").empty()) jobs.push_back(job_for(target, alerts::make_retraction_message(retracted)));
  store::enqueue(transaction, jobs);
  return !jobs.empty();
}

}  // namespace weir::lanes
