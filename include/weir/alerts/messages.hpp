#pragma once

#include <optional>
#include <vector>

#include "weir/alerts/target.hpp"
#include "weir/model/alert.hpp"
#include "weir/model/finding.hpp"

/// When alerts go, and in which messages.
namespace weir::alerts {

/// Nothing if they should wait. With `hurry`, a storm's digest does not wait for more.
[[nodiscard]] std::optional<model::Packing> plan_for(const Target& target, const model::Backlog& backlog, bool hurry);

/// `packed` has the digest's `id`, a `count`, and `alerts`.
[[nodiscard]] std::vector<Message> compose(const Target& target, const model::Packing& plan,
                                           const model::OrderedJson& packed);
/// A digest's limits for `target`. A retraction has the same.
[[nodiscard]] model::Packing plan_digest(const Target& target, model::AlertQueue queue, bool urgent);
/// `packed` is as for `compose`.
[[nodiscard]] Message make_retraction_message(const model::OrderedJson& packed);
/// An urgent alert about a finding that is not stored, and so has the ID 0.
[[nodiscard]] Message make_unstored_message(const model::Finding& finding);
/// The message itself, or one for each alert of a digest.
[[nodiscard]] std::vector<Message> singles_in(const Message& message);
[[nodiscard]] Message sample_message();

}  // namespace weir::alerts
