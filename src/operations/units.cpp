#include "weir/operations/units.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::operations {
namespace {

using Units = std::map<std::string_view, double>;

const Units& seconds_per_unit() {
  static const Units units{{"ms", 0.001},      {"s", 1},         {"sec", 1},        {"second", 1},   {"seconds", 1},
                           {"m", 60},          {"min", 60},      {"minute", 60},    {"minutes", 60}, {"h", 3600},
                           {"hour", 3600},     {"hours", 3600},  {"d", 86400},      {"day", 86400},  {"days", 86400},
                           {"w", 604800},      {"week", 604800}, {"weeks", 604800}, {"y", 31557600}, {"year", 31557600},
                           {"years", 31557600}};
  return units;
}

/// In much of Europe "1.000" is a thousand.
void refuse_grouped_digits(std::string_view number) {
  const std::size_t point = number.find('.');
  if (point == std::string_view::npos || point == 0 || point > 3 || number.size() != point + 4 || number.front() == '0')
    return;
  throw std::invalid_argument{
      std::string{number} + " may be a fraction or thousands; write thousands without a point, or use a smaller unit"};
}

/// Over a long time, "m" is more likely a slip for months than meant as minutes.
bool has_bare_m(std::string_view text) {
  const std::string spaced = ' ' + model::to_lower_ascii(text) + ' ';
  for (std::size_t at = spaced.find('m'); at != std::string::npos; at = spaced.find('m', at + 1)) {
    if (std::isalpha(static_cast<unsigned char>(spaced[at + 1])) == 0) return true;
  }
  return false;
}

/// The sum of one or more terms, each a number and a unit.
std::optional<double> add_up(std::string_view written, const Units& units) {
  const std::string lower = model::to_lower_ascii(written);
  std::optional<double> sum;
  for (std::string_view rest = model::trim(lower); !rest.empty();) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number, std::chars_format::fixed);
    refuse_grouped_digits({rest.begin(), end});
    rest = {end, rest.end()};
    const std::string_view name = rest.substr(0, rest.find_first_of("0123456789"));
    const auto unit = units.find(model::trim(name));
    if (error != std::errc{} || !(number >= 0) || unit == units.end()) return std::nullopt;
    sum = sum.value_or(0) + number * unit->second;
    rest.remove_prefix(name.size());
  }
  return sum;
}

std::optional<runtime::Duration> to_duration(std::string_view text) {
  constexpr double year = 366 * 86400;
  const auto seconds = add_up(text, seconds_per_unit());
  if (!seconds || *seconds > year) return std::nullopt;
  return std::chrono::round<runtime::Duration>(std::chrono::duration<double>{*seconds});
}

/// What follows the slash of a rate.
std::optional<runtime::Duration> to_period(std::string_view text) {
  const auto period = to_duration(text);
  return period ? period : to_duration("1" + std::string{text});
}

std::optional<double> to_bytes(std::string_view text) {
  static const Units units{{"b", 1},          {"kb", 1e3},       {"mb", 1e6},        {"gb", 1e9},
                           {"tb", 1e12},      {"kib", 1024},     {"mib", 1U << 20U}, {"gib", 1U << 30U},
                           {"kbit", 1e3 / 8}, {"mbit", 1e6 / 8}, {"gbit", 1e9 / 8}};
  return add_up(text, units);
}

}  // namespace

runtime::Duration parse_duration(std::string_view text) {
  if (const auto duration = to_duration(text)) return *duration;
  throw std::invalid_argument{R"(write a time of up to a year with its unit, such as "500ms", "30s", "5m" or "1h")"};
}

std::int64_t parse_moment(std::string_view text, std::int64_t now) {
  if (const auto ago = add_up(text, seconds_per_unit()); ago && *ago < static_cast<double>(now))
    return now - static_cast<std::int64_t>(*ago);
  if (const auto time = model::parse_time(model::trim(text))) return *time;
  throw std::invalid_argument{
      R"(write a date or a time in UTC, such as "2027-01-31" or "2027-01-31 14:00", or an age, such as "7d")"};
}

runtime::Rate parse_rate(std::string_view text) {
  const auto count = model::parse_unsigned(model::trim(model::take_until(text, '/')));
  const auto period = to_period(text);
  if (!count || *count == 0 || *count > 1'000'000'000 || !period || *period <= runtime::Duration::zero()) {
    throw std::invalid_argument{R"(write a whole number above zero and a period, such as "1000/s" or "60/min")"};
  }
  return {.count = *count, .period = *period};
}

std::size_t parse_size(std::string_view text) {
  const auto bytes = to_bytes(text);
  if (!bytes || *bytes > 1e12) throw std::invalid_argument{R"(write a size with its unit, such as "32MB")"};
  return static_cast<std::size_t>(*bytes);
}

runtime::Rate parse_bandwidth(std::string_view text) {
  const std::string_view size = model::trim(model::take_until(text, '/'));
  if (size.ends_with('b') && !size.ends_with("ib")) {
    throw std::invalid_argument{R"(it is not clear if these are bits or bytes; write "40Mbit/s" or "5MB/s")"};
  }
  if (has_bare_m(text) || model::to_lower_ascii(text).contains("mo")) {
    throw std::invalid_argument{R"(write a minute as "min", and a month as "30d")"};
  }
  const auto bytes = to_bytes(size);
  const auto period = to_period(text);
  if (!bytes || *bytes > 1e15 || !period || *period <= runtime::Duration::zero() ||
      *bytes < 1000 * std::max(1.0, std::chrono::duration<double>{*period}.count())) {
    throw std::invalid_argument{R"(write a size and a period, such as "5MB/s" or "200GB/day", of at least 1kB/s)"};
  }
  return {.count = static_cast<std::uint64_t>(*bytes), .period = *period};
}

std::optional<std::chrono::seconds> parse_age(std::string_view text) {
  const std::string written = model::to_lower_ascii(model::trim(text));
  if (written == "forever") return std::nullopt;
  const auto seconds = has_bare_m(written) ? std::nullopt : add_up(written, seconds_per_unit());
  if (seconds && *seconds >= 1 && *seconds < 3e9) return std::chrono::seconds{static_cast<std::int64_t>(*seconds)};
  throw std::invalid_argument{
      R"(write hours, days, weeks or years, up to 95 years, such as "90d" or "2y"; or "forever")"};
}

}  // namespace weir::operations
