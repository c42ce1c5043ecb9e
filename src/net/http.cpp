#include "weir/net/http.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <iomanip>
#include <memory>
#include <sstream>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/endian/conversion.hpp>
#include <libdeflate.h>

#include "weir/net/too_large.hpp"

namespace weir::net {
namespace {

std::optional<std::chrono::system_clock::time_point> parse_date(std::string_view text) {
  std::istringstream in{std::string{text}};
  in.imbue(std::locale::classic());
  std::tm fields{};
  // The zone is not read: it is always GMT, though some logs spell it UTC.
  if (!(in >> std::get_time(&fields, "%a, %d %b %Y %H:%M:%S"))) return std::nullopt;
  constexpr int last_year_of_the_clock = 2261 - 1900;
  fields.tm_year = std::clamp(fields.tm_year, 70, last_year_of_the_clock);
  return std::chrono::system_clock::from_time_t(timegm(&fields));
}

}  // namespace

std::optional<std::string_view> find_header(const Headers& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (boost::algorithm::iequals(key, name)) return value;
  }
  return std::nullopt;
}

Response plain_text(unsigned status, std::string line) {
  return {.status = status, .headers = {{"Content-Type", "text/plain; charset=utf-8"}}, .body = std::move(line) + '\n'};
}

std::optional<std::chrono::seconds> retry_after(const Headers& headers, std::chrono::system_clock::time_point now) {
  const auto value = find_header(headers, "Retry-After");
  if (!value) return std::nullopt;
  std::uint32_t seconds = 0;
  if (std::from_chars(value->begin(), value->end(), seconds).ec == std::errc{}) return std::chrono::seconds{seconds};
  const auto until = parse_date(*value);
  if (!until) return std::nullopt;
  // The server's own date, where it gives one, makes a wrong clock on either side harmless.
  const auto sent = parse_date(find_header(headers, "Date").value_or("")).value_or(now);
  return std::max(std::chrono::ceil<std::chrono::seconds>(*until - sent), std::chrono::seconds::zero());
}

std::string gunzip(std::string_view compressed, std::size_t limit) {
  constexpr std::size_t size_field = 4;
  if (compressed.size() < size_field) throw Error{"the gzip body is cut short"};
  // The trailer states the size. A false one only makes inflation fail.
  const std::size_t size = boost::endian::load_little_u32(
      reinterpret_cast<const unsigned char*>(compressed.substr(compressed.size() - size_field).data()));
  constexpr std::size_t highest_ratio = 1032;
  if (size / highest_ratio > compressed.size()) throw Error{"the gzip body is damaged"};
  if (size > limit) throw TooLarge{"the gzip body is damaged or inflates past the size limit"};
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  std::string body;
  body.reserve(size + body_padding);
  bool whole = false;
  body.resize_and_overwrite(size, [&](char* out, std::size_t /*room*/) {
    whole = libdeflate_gzip_decompress(inflater.get(), compressed.data(), compressed.size(), out, size, nullptr) ==
            LIBDEFLATE_SUCCESS;
    return whole ? size : 0;
  });
  if (!whole) throw Error{"the gzip body is damaged"};
  return body;
}

}  // namespace weir::net
