#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "weir/model/job.hpp"
#include "weir/net/network.hpp"
#include "weir/sources/settings.hpp"
#include "weir/store/connection.hpp"

namespace weir::lanes {

struct LookupEnvironment {
  store::Connection* connection = nullptr;
  net::Network* network = nullptr;
  const sources::Services* services = nullptr;
  std::string installation;
  std::string host;
  /// Told of a wait that a person would notice.
  std::function<void(const std::string&)> note;
  /// For a turn under the rate ceiling. The default is enough for any window of a minute.
  std::chrono::seconds longest_wait{75};
  /// Cuts the call short.
  std::stop_token stop;
};

struct LookupResult {
  /// A JSON object.
  std::string summary;
  std::string caveat;
  /// "live", "stored", "local", or the name of a stand-in.
  std::string origin = "live";
  /// For a stored answer. For a local one, that of the oldest stored answer that it may draw on.
  std::optional<std::chrono::seconds> age;
  /// Why the service itself did not answer.
  std::string error;
};

/// Makes one call through the service's breaker and meter, and stores the answer. Without one, it falls back, or
/// throws `std::runtime_error`. It blocks.
[[nodiscard]] LookupResult look_up(const LookupEnvironment& environment, const sources::Service& service,
                                   const model::Job& job);

}  // namespace weir::lanes
