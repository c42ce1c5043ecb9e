#include "weir/lanes/recording.hpp"

#include <algorithm>
#include <deque>

#include "weir/store/alerts.hpp"
#include "weir/store/answers.hpp"
#include "weir/store/certificate_findings.hpp"
#include "weir/store/erasure.hpp"
#include "weir/store/graph.hpp"
#include "weir/store/job_letters.hpp"
#include "weir/store/source_findings.hpp"

namespace weir::lanes {
namespace {

using model::Finding;
using runtime::Outcome;

template <class T>
void append(std::vector<T>& to, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(to));
}

void cast_doubt(Finding& finding) {
  constexpr int highest_doubtful_score = 45;
  finding.score = std::min(finding.score, highest_doubtful_score);
  finding.reasons.emplace_back("the source's answers were incomplete, so this may not be new");
}

/// Gathers a batch, so that the rows that other lanes also write are locked once, last and in order.
class Recorder {
 public:
  Recorder(store::Transaction& transaction, const sources::Service& service)
      : transaction_{transaction}, service_{service} {}

  void add(const Fetched& fetched, bool watched) {
    if (service_.profile.outbound) {
      store::mark_delivered(transaction_, fetched.held.job.question.subject);
      return queued_.push_back(&fetched);
    }
    std::optional<model::Observation> censored = store::without_erased(transaction_, fetched.seen);
    const model::Observation& seen = censored ? censored_.emplace_back(std::move(*censored)) : fetched.seen;
    model::Job job = fetched.held.job;
    job.watched = watched;
    store::Claim claim{.graph = &seen.graph,
                       .source = service_.name(),
                       .evidence = job.question.text(),
                       .response = seen.keep_body ? fetched.response.body : std::string_view{}};
    claims_.push_back(claim);
    append(findings_, seen.findings);
    append(evidence_, seen.evidence);
    if (watched) {
      store::Comparison comparison = store::compare_facts(transaction_, fetched.held, seen);
      for (Finding& finding : service_.assess(job.question, comparison.changes, comparison.baseline)) {
        if (comparison.doubtful) cast_doubt(finding);
        findings_.push_back(std::move(finding));
      }
      append(past_certificates_, seen.past_certificates);
      claim.graph = &ended_.emplace_back(model::Graph{.edges = std::move(comparison.ended)});
      claims_.push_back(claim);
    }
    store::write_answer(transaction_, job, seen, fetched.held.id != 0 || (seen.follow_ups.empty() && !seen.next));
    if (fetched.held.id == 0) return;
    queued_.push_back(&fetched);
    for (model::Job follow_up : seen.follow_ups) {
      follow_up.watched = follow_up.watched && watched;
      jobs_.push_back(std::move(follow_up));
    }
  }

  std::vector<Finding> finish(const model::Enricher& enrich, const model::TrustSettings& trust) {
    std::vector<Finding> fresh = store::write_past_certificates(transaction_, past_certificates_, trust);
    store::write_evidence(transaction_, service_.name(), evidence_);
    append(fresh, store::write_source_findings(transaction_, std::move(findings_)));
    store::write_graph(transaction_, claims_);
    for (const Fetched* fetched : queued_) {
      if (const auto& next = fetched->seen.next) {
        store::continue_job(transaction_, fetched->held, *next);
      } else {
        store::finish_job(transaction_, fetched->held, fetched->seen.coverage != model::Observation::Coverage::broken);
      }
    }
    for (const Finding& finding : fresh) {
      if (finding.lead) append(jobs_, enrich({.node = *finding.lead, .score = finding.score}));
    }
    store::enqueue(transaction_, jobs_);
    return fresh;
  }

 private:
  store::Transaction& transaction_;
  const sources::Service& service_;
  std::vector<store::Claim> claims_;
  std::deque<model::Observation> censored_;
  std::deque<model::Graph> ended_;
  std::vector<Finding> findings_;
  std::vector<model::Evidence> evidence_;
  std::vector<model::PastCertificate> past_certificates_;
  std::vector<const Fetched*> queued_;
  std::vector<model::Job> jobs_;
};

}  // namespace

Recorded record_answers(store::Transaction& transaction, const sources::Service& service, const model::Enricher& enrich,
                        std::span<const Fetched* const> responses, const model::TrustSettings& trust) {
  std::vector<const store::HeldJob*> jobs(responses.size());
  std::ranges::transform(responses, jobs.begin(), [](const Fetched* fetched) { return &fetched->held; });
  const std::map<store::JobClaim, bool> watched = store::fence_jobs(transaction, jobs);
  Recorder recorder{transaction, service};
  Recorded recorded;
  for (const Fetched* fetched : responses) {
    const auto fenced = watched.find({fetched->held.id, fetched->held.claim});
    const bool lost = fetched->held.id != 0 && fenced == watched.end();
    if (!lost) recorder.add(*fetched, fenced != watched.end() && fenced->second);
    recorded.outcomes.push_back(lost ? Outcome::handed_back : Outcome::stored);
  }
  recorded.findings = recorder.finish(enrich, trust);
  return recorded;
}

Outcome record_failure(store::Transaction& transaction, const Fetched& fetched, const runtime::Failure& failure) {
  const store::HeldJob& held = fetched.held;
  if (held.id != 0 && store::fence_jobs(transaction, std::array{&held}).empty()) return Outcome::handed_back;
  const bool is_new = store::write_job_letter(transaction, {.job = held.job,
                                                            .status = fetched.response.status,
                                                            .body = fetched.response.body,
                                                            .stage = failure.stage,
                                                            .error = failure.error,
                                                            .attempts = held.failures + failure.attempts});
  if (held.id != 0) store::finish_job(transaction, held, false);
  return is_new ? Outcome::dead : Outcome::duplicate;
}

}  // namespace weir::lanes
