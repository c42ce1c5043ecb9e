#pragma once

#include <nlohmann/json.hpp>

#include "support/stream_client.hpp"
#include "weir/model/json_text.hpp"

namespace weir::test {

/// Returns the `data` of the next certstream message that is not a heartbeat.
inline model::Json read_update(StreamClient& client) {
  for (;;) {
    model::Json message = model::deserialize_json(client.next());
    if (message["message_type"] != "heartbeat") return std::move(message["data"]);
  }
}

}  // namespace weir::test
