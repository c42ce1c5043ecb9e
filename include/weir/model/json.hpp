#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "weir/model/json_text.hpp"

namespace weir::model {

/// Parses JSON as services really send it, into what Postgres can store. Lone surrogates, NUL and bytes that are not
/// UTF-8 become U+FFFD, and a number too large for 64 bits becomes a string. Throws `Malformed`, also for nesting
/// deeper than 100.
[[nodiscard]] Json parse_json(std::string_view text);

/// Reads a value whose members may be missing, null, or of another type than last time. The value must outlive it.
class Field {
 public:
  explicit Field(const Json& value) : value_{&value} {}

  /// Null unless this is an object with that member.
  [[nodiscard]] Field operator[](std::string_view name) const;
  [[nodiscard]] const Json& json() const { return *value_; }
  explicit operator bool() const { return !value_->is_null(); }

  /// A string or a number, cut after a few hundred bytes; otherwise empty.
  [[nodiscard]] std::string text() const;
  /// Also from a string of digits.
  [[nodiscard]] std::optional<std::uint64_t> number() const;
  /// An array's elements, or the value alone unless it is null.
  [[nodiscard]] std::vector<Field> items() const;
  /// An object's names, or else the text of each item.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// An object of those of these members that are there.
  [[nodiscard]] OrderedJson pick(std::initializer_list<const char*> names) const;

 private:
  const Json* value_;
};

/// Null for empty text.
[[nodiscard]] inline OrderedJson or_null(const std::string& text) {
  return text.empty() ? OrderedJson{} : OrderedJson(text);
}

}  // namespace weir::model
