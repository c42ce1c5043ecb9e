#include "weir/model/json.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <unicode/unistr.h>

#include "weir/model/bytes.hpp"
#include "weir/model/text.hpp"

namespace weir::model {
namespace {

constexpr int max_depth = 100;
constexpr std::size_t max_text = 500;
constexpr std::size_t escape_size = 6;
constexpr std::string_view replacement = "\uFFFD";

/// The code unit of the \u escape at the start of `text`, if there is one.
std::optional<unsigned> escaped_unit(std::string_view text) {
  if (text.size() < escape_size || !text.starts_with("\\u")) return std::nullopt;
  unsigned unit = 0;
  const std::string_view digits = text.substr(2, escape_size - 2);
  return std::from_chars(digits.begin(), digits.end(), unit, 16).ptr == digits.end() ? std::optional{unit}
                                                                                     : std::nullopt;
}

bool fits_a_number(std::string_view token) {
  const auto fits = [&](auto value) {
    return std::from_chars(token.begin(), token.end(), value).ec != std::errc::result_out_of_range;
  };
  return token.find_first_of(".eE") == std::string_view::npos ? fits(std::int64_t{}) : fits(double{});
}

/// Rewrites what a strict parser or Postgres would refuse, and leaves the grammar to the parser.
class Mender {
 public:
  explicit Mender(std::string_view text) : rest_{text} { out_.reserve(text.size()); }

  std::string mend() && {
    while (!rest_.empty()) {
      const char next = rest_.front();
      if (next == '[' || next == '{') ++depth_;
      if (next == ']' || next == '}') --depth_;
      if (depth_ > max_depth) throw Malformed{fmt::format("the JSON is nested deeper than {}", max_depth)};
      if (next == '"') {
        copy_string();
      } else if (next == '-' || (next >= '0' && next <= '9')) {
        copy_number();
      } else {
        copy(1);
      }
    }
    return std::move(out_);
  }

 private:
  void copy(std::size_t count) { replace(count, rest_.substr(0, count)); }

  void replace(std::size_t count, std::string_view text) {
    out_ += text;
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void copy_number() {
    const std::string_view token = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    if (fits_a_number(token)) return copy(token.size());
    replace(token.size(), fmt::format("\"{}\"", token));
  }

  void copy_string() {
    const auto is_special = [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; };
    for (copy(1); !rest_.empty() && rest_.front() != '"';) {
      if (rest_.front() == '\\') {
        copy_escape();
      } else if (is_special(rest_.front())) {
        replace(1, replacement);
      } else {
        copy(static_cast<std::size_t>(std::ranges::find_if(rest_, is_special) - rest_.begin()));
      }
    }
    copy(1);
  }

  void copy_escape() {
    const std::optional<unsigned> unit = escaped_unit(rest_);
    if (!unit) return copy(2);
    if (U16_IS_LEAD(*unit) && U16_IS_TRAIL(escaped_unit(rest_.substr(escape_size)).value_or(0))) {
      return copy(2 * escape_size);
    }
    if (*unit == 0 || U16_IS_SURROGATE(*unit)) return replace(escape_size, replacement);
    copy(escape_size);
  }

  std::string_view rest_;
  std::string out_;
  int depth_ = 0;
};

}  // namespace

Json parse_json(std::string_view text) {
  std::string valid;
  icu::UnicodeString::fromUTF8(text).toUTF8String(valid);
  try {
    return deserialize_json(Mender{valid}.mend());
  } catch (const Json::parse_error& error) {
    throw Malformed{fmt::format("it is not JSON, near byte {}", error.byte)};
  }
}

Field Field::operator[](std::string_view name) const {
  static const Json null;
  const auto found = value_->find(name);
  return Field{found == value_->end() ? null : *found};
}

std::string Field::text() const {
  if (value_->is_number()) return value_->dump();
  return value_->is_string() ? printable(trim(value_->get_ref<const std::string&>()), max_text) : "";
}

std::optional<std::uint64_t> Field::number() const { return parse_unsigned(text()); }

std::vector<Field> Field::items() const {
  if (value_->is_array()) return {value_->begin(), value_->end()};
  return *this ? std::vector{*this} : std::vector<Field>{};
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> texts;
  if (value_->is_object()) {
    for (const auto& member : value_->items()) texts.push_back(printable(member.key(), max_text));
  } else {
    for (const Field item : items()) texts.push_back(item.text());
  }
  std::erase(texts, "");
  return texts;
}

OrderedJson Field::pick(std::initializer_list<const char*> names) const {
  OrderedJson picked = OrderedJson::object();
  for (const char* name : names) {
    if (const Field member = (*this)[name]) picked[name] = member.json();
  }
  return picked;
}

}  // namespace weir::model
