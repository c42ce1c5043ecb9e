#pragma once

#include "weir/lanes/service_client.hpp"
#include "weir/net/http_client.hpp"
#include "weir/runtime/signal.hpp"

namespace weir::lanes {

/// Makes one call, over HTTP unless the service performs it itself, and classifies the response.
[[nodiscard]] runtime::Task<Attempt> call_service(net::HttpClient& http, const sources::Service& service,
                                                  model::Job job);

}  // namespace weir::lanes
