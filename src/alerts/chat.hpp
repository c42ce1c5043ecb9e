#pragma once

#include "weir/alerts/target.hpp"

namespace weir::alerts {

/// Nothing in the message can become markup, a link or a mention, and the payload is within that service's limits.
[[nodiscard]] Message chat_payload(Kind kind, const Message& message);

}  // namespace weir::alerts
