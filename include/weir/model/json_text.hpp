#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

/// Use these instead of `dump` and `parse`, which compile the serializer or the parser into each calling file.
namespace weir::model {

using Json = nlohmann::json;
/// Keeps members in insertion order, for output that people read.
using OrderedJson = nlohmann::ordered_json;

/// Returns compact JSON. Throws `Json::type_error` if a string in `value` is not UTF-8.
[[nodiscard]] std::string serialize_json(const Json& value);
[[nodiscard]] std::string serialize_json(const OrderedJson& value);
/// On one line and in ASCII, so that it is safe on a terminal too.
[[nodiscard]] std::string to_json_line(const OrderedJson& value);

/// For `text` that weir or Postgres wrote; `parse_json` is for responses. Throws `Json::parse_error`.
[[nodiscard]] Json deserialize_json(std::string_view text);
[[nodiscard]] OrderedJson deserialize_ordered_json(std::string_view text);

}  // namespace weir::model
