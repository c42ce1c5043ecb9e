#include "arguments.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "weir/model/bytes.hpp"
#include "weir/model/json.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/errors.hpp"
#include "weir/operations/units.hpp"

namespace weir::web {
namespace {

using operations::UsageError;

[[noreturn]] void refuse(std::string_view name, std::string_view remedy) {
  throw UsageError{fmt::format("{}: {}", model::printable(name, 80), remedy)};
}

/// As a query would spell it.
std::string to_text(const std::string& name, const model::Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return value;
  if (value.is_number_integer()) return model::serialize_json(value);
  if (!value.is_array()) refuse(name, "write a string, a whole number, or a list of ids");
  const std::string list = model::serialize_json(value);
  return list.substr(1, list.size() - 2);
}

model::Json parse_body(const std::string& body) try {
  model::Json object = model::parse_json(model::trim(body).empty() ? "{}" : body);
  if (!object.is_object()) throw model::Malformed{"it is of another type"};
  return object;
} catch (const model::Malformed& error) {
  throw UsageError{fmt::format("the body must be a JSON object: {}", error.what())};
}

std::int64_t to_number(const std::string& name, std::string_view text, std::int64_t least, std::int64_t most) {
  const auto number = model::parse_unsigned(model::trim(text));
  if (number && std::cmp_greater_equal(*number, least) && std::cmp_less_equal(*number, most))
    return static_cast<std::int64_t>(*number);
  refuse(name, fmt::format("write a whole number from {} to {}", least, most));
}

}  // namespace

Arguments::Arguments(const net::ServerRequest& request, std::span<const std::string_view> allowed)
    : values_{request.query} {
  if (request.method == "POST") {
    if (!values_.empty()) refuse(values_.begin()->first, "a POST takes its arguments as a JSON object in the body");
    const model::Json body = parse_body(request.body);
    for (const auto& [name, value] : body.items()) values_.emplace(name, to_text(name, value));
  }
  for (const auto& [name, value] : values_) {
    if (std::ranges::contains(allowed, name)) continue;
    refuse(name, allowed.empty() ? "this call takes no arguments"
                                 : fmt::format("unknown argument; this call takes {}", fmt::join(allowed, ", ")));
  }
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() || found->second.empty() ? std::nullopt : std::optional{found->second};
}

void Arguments::refuse_if_empty(const std::string& name) const {
  if (values_.contains(name) && !text(name)) refuse(name, "it is empty; fill it in or leave it out");
}

std::string Arguments::required(const std::string& name) const {
  if (auto value = text(name)) return std::move(*value);
  refuse(name, "this argument is required");
}

std::optional<std::int64_t> Arguments::number(const std::string& name, std::int64_t least, std::int64_t most) const {
  const auto value = text(name);
  return value ? std::optional{to_number(name, *value, least, most)} : std::nullopt;
}

std::size_t Arguments::count(const std::string& name, std::size_t usual, std::size_t most) const {
  const auto value = number(name, 1, static_cast<std::int64_t>(most));
  return value ? static_cast<std::size_t>(*value) : usual;
}

std::vector<std::int64_t> Arguments::ids(const std::string& name) const {
  std::vector<std::int64_t> numbers;
  const std::string list = text(name).value_or("");
  for (std::string_view rest = list; !rest.empty();)
    numbers.push_back(to_number(name, model::take_until(rest, ','), 1, INT64_MAX));
  return numbers;
}

std::vector<std::string> Arguments::choices(const std::string& name, std::span<const char* const> valid) const {
  std::vector<std::string> chosen;
  const std::string list = model::to_lower_ascii(text(name).value_or(""));
  for (std::string_view rest = list; !rest.empty();) {
    const std::string& one = chosen.emplace_back(model::trim(model::take_until(rest, ',')));
    if (!std::ranges::contains(valid, one)) refuse(name, fmt::format("write one of {}", fmt::join(valid, ", ")));
  }
  return chosen;
}

std::optional<std::int64_t> Arguments::moment(const std::string& name) const try {
  const auto value = text(name);
  return value ? std::optional{operations::parse_moment(*value, std::time(nullptr))} : std::nullopt;
} catch (const std::invalid_argument& error) {
  refuse(name, error.what());
}

}  // namespace weir::web
