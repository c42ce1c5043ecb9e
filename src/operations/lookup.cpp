#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/json.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"
#include "weir/operations/operations.hpp"
#include "weir/sources/services.hpp"

namespace weir::operations {
namespace {

/// Without a config file, any service can be asked.
const sources::Service& choose_service(const Scope& scope, const std::string& written) {
  const std::string name = model::to_lower_ascii(written == "crt.sh" ? "crtsh" : written);
  if (const auto* service = sources::find_service(scope.services, name)) return *service;
  const auto* idle = sources::find_service(scope.idle_services, name);
  if (idle != nullptr && scope.config_file.empty()) return *idle;
  if (idle != nullptr) {
    throw UsageError{
        fmt::format("{0} is not configured; add a [sources.{0}] table to {1}", name, scope.config_file.string())};
  }
  std::vector<std::string> names;
  for (const auto& service : sources::make_services()) names.push_back(service->name());
  throw UsageError{fmt::format("no service is named {}; write one of {}", written, fmt::join(names, ", "))};
}

model::Job interpret(const sources::Service& service, const std::string& query, const std::string& written_kind) {
  const std::vector<std::string>& kinds = service.profile.kinds;
  const std::string kind = model::to_lower_ascii(written_kind);
  if (!kind.empty() && !std::ranges::contains(kinds, kind)) {
    throw UsageError{fmt::format("kind: for {}, write one of {}", service.name(), fmt::join(kinds, ", "))};
  }
  try {
    return service.interpret(to_query(query), kind);
  } catch (const std::invalid_argument& error) {
    throw UsageError{fmt::format("{} cannot be asked that: {}", service.name(), error.what())};
  }
}

}  // namespace

void require_key(const sources::Service& service) {
  if (service.profile.api_key != "") return;
  throw UsageError{fmt::format("sources.{}: there is no key; set api_key_file or api_key, or {} in the environment",
                               service.name(), variable_for(service.name(), "api_key"))};
}

Question make_question(const Scope& scope, const std::string& source, const std::string& query,
                       const std::string& kind) {
  const sources::Service& service = choose_service(scope, source);
  require_key(service);
  return {.service = &service, .job = interpret(service, query, kind)};
}

Report look_up(const lanes::LookupEnvironment& environment, const Question& question) {
  const lanes::LookupResult result = lanes::look_up(environment, *question.service, question.job);
  return {{"source", question.service->name()},
          {"kind", question.job.question.kind},
          {"subject", question.job.question.subject},
          {"origin", result.origin},
          {"fallback", !result.error.empty()},
          {"age_seconds", result.age ? Report(result.age->count()) : Report{}},
          {"error", model::or_null(result.error)},
          {"caveat", model::or_null(result.caveat)},
          {"answer", model::deserialize_ordered_json(result.summary)}};
}

}  // namespace weir::operations
