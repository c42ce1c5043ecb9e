#include "sim/services/wire.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <stdexcept>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/bytes.hpp"

namespace weir::sim {

namespace chrono = std::chrono;

net::Response json_reply(const model::Json& value, unsigned status, const char* type) {
  return {.status = status,
          .headers = {{"Content-Type", type}},
          .body = value.dump(-1, ' ', false, model::Json::error_handler_t::replace)};
}

net::Response html_page(unsigned status, std::string_view title) {
  return {.status = status,
          .headers = {{"Content-Type", "text/html"}},
          .body = fmt::format("<html><head><title>{0} {1}</title></head><body><h1>{0} {1}</h1></body></html>\n", status,
                              title)};
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::uint32_t stable_number(std::string_view text) {
  const model::Hash hash = model::sha256({text});
  return static_cast<std::uint32_t>(model::ByteReader{model::view(hash)}.number(4));
}

bool is_domain(std::string_view name) {
  return name.contains('.') && !name.contains("..") && !name.starts_with('.') && !name.ends_with('.') &&
         name.size() <= 253 && address_bytes(name).empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string_view::npos;
}

bool is_within(std::string_view name, std::string_view domain) {
  return name == domain || (name.ends_with(domain) && name[name.size() - domain.size() - 1] == '.');
}

std::string address_bytes(std::string_view text) {
  const bool v6 = text.contains(':');
  std::string bytes(v6 ? 16 : 4, '\0');
  return inet_pton(v6 ? AF_INET6 : AF_INET, std::string{text}.c_str(), bytes.data()) == 1 ? bytes : "";
}

std::string canonical_address(std::string_view text) {
  const std::string bytes = address_bytes(text);
  if (bytes.empty()) return {};
  std::array<char, INET6_ADDRSTRLEN> out{};
  inet_ntop(bytes.size() == 4 ? AF_INET : AF_INET6, bytes.data(), out.data(), out.size());
  return out.data();
}

std::string invented_address(std::string_view name) {
  return fmt::format("198.51.100.{}", 1 + stable_number(name) % 254);
}

chrono::sys_days today() { return chrono::floor<chrono::days>(chrono::system_clock::now()); }

chrono::sys_seconds volatile_time(std::uint64_t call_number) {
  return chrono::floor<chrono::seconds>(chrono::system_clock::now()) - chrono::days{1} +
         chrono::seconds{call_number % 86'400};
}

std::string format_time(chrono::sys_seconds time, const char* format) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm fields{};
  if (gmtime_r(&seconds, &fields) == nullptr) throw std::out_of_range{"no such time"};
  std::array<char, 64> out{};
  return {out.data(), std::strftime(out.data(), out.size(), format, &fields)};
}

}  // namespace weir::sim
