#include "weir/model/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "weir/model/bytes.hpp"

namespace weir::model {
namespace {

/// Negative for bytes that are not UTF-8.
UChar32 next_character(std::string_view text, std::size_t& offset) {
  UChar32 character = 0;
  const unsigned char* bytes = as_unsigned(text);
  U8_NEXT(bytes, offset, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
  return character;
}

[[noreturn]] void fail(std::string_view action, const std::filesystem::path& path) {
  throw std::system_error{errno, std::generic_category(), fmt::format("cannot {} {}", action, path.string())};
}

}  // namespace

std::string printable(std::string_view text, std::size_t limit) {
  constexpr std::uint32_t invisible = U_GC_CC_MASK | U_GC_CF_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK;
  std::string out;
  for (std::size_t offset = 0; offset < text.size();) {
    if (out.size() >= limit) return out + "…";
    const std::size_t start = offset;
    const UChar32 character = next_character(text, offset);
    if (character < 0) {
      out += "\uFFFD";
    } else if ((U_GET_GC_MASK(character) & invisible) != 0) {
      out += fmt::format("\\u{:04x}", character);
    } else {
      out += text.substr(start, offset - start);
    }
  }
  return out;
}

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\uFEFF";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

std::string to_lower_ascii(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::ifstream file{path, std::ios::binary};
  std::string content;
  std::array<char, 16384> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    content.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (content.size() > limit) {
      throw std::runtime_error{fmt::format("{} is larger than the limit of {} kB", path.string(), limit / 1000)};
    }
  }
  if (!file.eof()) fail("read", path);
  return content;
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path draft = path.string() + ".new";
  std::ofstream file{draft, std::ios::binary};
  file << content;
  file.close();
  if (!file) fail("write", draft);
  std::filesystem::rename(draft, path);
}

}  // namespace weir::model
