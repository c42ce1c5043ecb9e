#include "weir/model/words.hpp"

#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::model {

std::string letters_of(std::string_view text) {
  std::string letters = fold(text);
  std::erase(letters, ' ');
  return letters;
}

bool begins_with_words(std::string_view folded, std::string_view letters) {
  std::string joined;
  while (!folded.empty() && joined.size() < letters.size()) joined += take_until(folded, ' ');
  return joined == letters;
}

}  // namespace weir::model
