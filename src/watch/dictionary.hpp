#pragma once

#include <string_view>

/// English, from SCOWL. A word has at least three letters.
namespace weir::watch {

/// One of about 12,000 that everyone knows.
[[nodiscard]] bool is_common_word(std::string_view text);
/// One of about 90,000, with names.
[[nodiscard]] bool is_word(std::string_view text);
/// A word, or two run together.
[[nodiscard]] bool reads_as_words(std::string_view text);

}  // namespace weir::watch
