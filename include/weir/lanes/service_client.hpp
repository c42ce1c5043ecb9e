#pragma once

#include <stop_token>

#include "weir/net/network.hpp"
#include "weir/runtime/meter.hpp"
#include "weir/sources/service.hpp"

namespace weir::lanes {

/// What came of one call. The service's key is in no part of it.
struct Attempt {
  sources::Verdict verdict;
  /// Its status is 0 if there was none.
  net::Response response{.status = 0};
};

/// The blocking form of `call_service`, for commands. Throws `net::Error` soon after `stop` is requested.
[[nodiscard]] Attempt call_and_wait(net::Network& network, const sources::Service& service, const model::Job& job,
                                    const std::stop_token& stop = {});

/// Throttling that is `suspect` concerns the question alone: it is asked again later, and the source goes on.
[[nodiscard]] inline bool is_postponed(const sources::Verdict& verdict) {
  return !verdict && verdict.error().kind == sources::FailureKind::throttled && verdict.error().suspect;
}
/// What a reply means for a breaker.
[[nodiscard]] runtime::CallResult result_of(model::Reply reply);
/// Tells a meter how its booking ended.
void settle(runtime::Meter& meter, const runtime::Meter::Booking& booking, const sources::Verdict& verdict);

/// No call of this service lasts longer.
[[nodiscard]] runtime::Duration longest_call(const sources::Service& service);
[[nodiscard]] runtime::BreakerPolicy breaker_policy(const sources::Service& service);
/// Names the breaker and the meter of one of a service's servers.
[[nodiscard]] std::string gate_at(const sources::Service& service, const std::string& base_url);

}  // namespace weir::lanes
