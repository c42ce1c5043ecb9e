#pragma once

#include <memory>

#include "weir/alerts/target.hpp"
#include "weir/model/alert.hpp"
#include "weir/sources/service.hpp"

namespace weir::lanes {

/// A target's default ceiling, breaker and name.
[[nodiscard]] sources::Profile profile_for(const alerts::Target& target);
/// Makes a target a service, so that it has a lane like any source. Its jobs are messages.
[[nodiscard]] std::shared_ptr<sources::Service> make_alert_service(alerts::Target target, sources::Profile profile);
[[nodiscard]] model::Job job_for(const alerts::Target& target, const alerts::Message& message,
                                 model::AlertQueue queue = {});

}  // namespace weir::lanes
