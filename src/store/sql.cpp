#include "weir/store/sql.hpp"

#include <nlohmann/json.hpp>

#include "weir/model/bytes.hpp"
#include "weir/model/json_text.hpp"
#include "weir/runtime/rejected.hpp"

namespace weir::store {

void Array::push(const Value& element) {
  if (!elements_.empty()) elements_ += ',';
  if (!element) {
    elements_ += "NULL";
    return;
  }
  elements_ += '"';
  for (const char c : *element) {
    if (c == '"' || c == '\\') elements_ += '\\';
    elements_ += c;
  }
  elements_ += '"';
}

Value to_sql(std::string_view text) {
  if (text.contains('\0')) throw runtime::Rejected{"text cannot contain a NUL"};
  return std::string{text};
}

Value to_sql(Bytes bytes) { return "\\x" + model::to_hex(bytes.data); }

const std::string& Row::text(std::size_t column) const {
  const Value& field = fields_.at(column);
  if (!field) throw std::logic_error{"unexpected NULL in column " + std::to_string(column)};
  return *field;
}

std::string Row::bytes(std::size_t column) const { return model::from_hex(std::string_view{text(column)}.substr(2)); }

std::vector<std::string> Row::get_strings(std::size_t column) const {
  return model::deserialize_json(text(column)).get<std::vector<std::string>>();
}

}  // namespace weir::store
