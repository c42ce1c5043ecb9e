
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"
#include "weir/operations/operations.hpp"

namespace weir::operations {
namespace {

constexpr std::size_t max_candidate_count = 10;

NotFound no_finding(const auto& which) { return NotFound{fmt::format("there is no finding {}", which)}; }

}  // namespace

std::int64_t identify_finding(Transaction& transaction, const std::string& written) {
  if (const auto id = model::parse_unsigned(written); id && *id <= INT64_MAX && !written.starts_with('0')) {
    const Report found = store::list_findings(transaction, {.ids = {static_cast<std::int64_t>(*id)}});
    if (!found.empty()) return found.front().at("id");
  }
  const std::string subject = model::to_domain(refang(written)).value_or(model::printable(written));
  std::vector<std::string> candidates;
  std::int64_t id = 0;
  for (const Report& finding :
       store::list_findings(transaction, {.exact_subject = subject, .limit = max_candidate_count})) {
    id = finding.at("id");
    candidates.push_back(fmt::format("{} ({})", id, finding.at("kind").get<std::string>()));
  }
  if (candidates.empty()) throw no_finding(subject);
  if (candidates.size() == 1) return id;
  throw UsageError{
      fmt::format("{} has several findings; give an id, such as {}", subject, fmt::join(candidates, ", "))};
}

Report show_finding(Transaction& transaction, std::int64_t id) {
  Report finding = store::read_case(transaction, id);
  if (finding.is_null()) throw no_finding(id);
  return finding;
}

Report decide_findings(Transaction& transaction, const std::vector<std::int64_t>& ids,
                       const store::Decision& decision) {
  store::decide(transaction, ids, decision);
  Report findings = store::list_findings(transaction, {.ids = ids});
  if (findings.empty()) throw no_finding(ids.at(0));
  return findings;
}

}  // namespace weir::operations
