#include "weir/model/json_text.hpp"

#include <nlohmann/json.hpp>

namespace weir::model {

std::string serialize_json(const Json& value) { return value.dump(); }

std::string serialize_json(const OrderedJson& value) { return value.dump(); }

Json deserialize_json(std::string_view text) { return Json::parse(text); }

OrderedJson deserialize_ordered_json(std::string_view text) { return OrderedJson::parse(text); }

std::string to_json_line(const OrderedJson& value) {
  return value.dump(-1, ' ', true, OrderedJson::error_handler_t::replace);
}

}  // namespace weir::model
