#pragma once

#include <string>
#include <string_view>

/// Compares names in any case, accents, punctuation and spacing.
namespace weir::model {

/// Folded and without spaces, so that "ExampleBank" counts as "Example Bank".
[[nodiscard]] std::string letters_of(std::string_view text);

/// Whether the first whole words of `folded` spell `letters`. "letsencrypt" begins "lets encrypt r3", but "let" does
/// not begin "letter ca".
[[nodiscard]] bool begins_with_words(std::string_view folded, std::string_view letters);

}  // namespace weir::model
