#include "dictionary.hpp"

#include <algorithm>
#include <unordered_set>

#include "weir/model/text.hpp"

#pragma GCC diagnostic ignored "-Woverlength-strings"

namespace weir::watch {
namespace {

std::unordered_set<std::string_view> lines_of(std::string_view text) {
  std::unordered_set<std::string_view> lines(static_cast<std::size_t>(std::ranges::count(text, '\n')));
  while (!text.empty()) lines.insert(model::take_until(text, '\n'));
  return lines;
}

}  // namespace

bool is_common_word(std::string_view text) {
  static const auto words = lines_of(
#include "common_words.inc"
  );
  return words.contains(text);
}

bool is_word(std::string_view text) {
  static const auto words = lines_of(
#include "words.inc"
  );
  return words.contains(text);
}

bool reads_as_words(std::string_view text) {
  const auto is_likely = [](std::string_view part) { return part.size() > 4 ? is_word(part) : is_common_word(part); };
  for (std::size_t cut = 3; cut + 3 <= text.size(); ++cut) {
    if (is_likely(text.substr(0, cut)) && is_likely(text.substr(cut))) return true;
  }
  return is_word(text);
}

}  // namespace weir::watch
