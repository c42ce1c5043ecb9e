#include "weir/watch/brand.hpp"

#include <fmt/format.h>

#include "letters.hpp"
#include "likeness.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"
#include "weir/model/words.hpp"
#include "weir/watch/watch_item.hpp"

namespace weir::watch {
namespace {

std::string parse_word(std::string_view text, std::size_t shortest, std::string_view what) {
  std::string word = model::letters_of(text);
  const std::size_t size = Letters::of_text(word).size();
  if (size < shortest || size > longest_brand || text.find_first_of(",;*|") != std::string_view::npos) {
    throw InvalidItem{fmt::format("\"{}\" is not {}: write one, of {} to {} letters or digits",
                                  model::printable(text, 80), what, shortest, longest_brand)};
  }
  return word;
}

std::string_view without_legal_form(std::string_view name) {
  const std::string lower = model::to_lower_ascii(name);
  for (const std::string_view form : {" spol. s r.o.", " s.r.o.", " s. r. o.", " a.s.", " a. s.", " inc.", " inc",
                                      " ltd.", " ltd", " llc", " plc", " gmbh"}) {
    if (lower.ends_with(form)) return unwrap(name.substr(0, name.size() - form.size()));
  }
  return name;
}

}  // namespace

std::string parse_brand(std::string_view text) {
  text = without_legal_form(unwrap(text));
  const auto domain = model::to_domain(model::trim(text.substr(text.starts_with('.') ? 1 : 0)));
  if (!domain || !model::has_listed_suffix(*domain)) return parse_word(text, 2, "a brand");
  const std::string_view owned = model::owner_domain(*domain);
  return parse_word(model::to_unicode_name(owned.substr(0, owned.find('.'))), 2, "a brand");
}

std::string parse_exception(std::string_view text) {
  return text.contains('.') ? parse_item(text).domain : parse_word(text, 2, "a word");
}

std::string parse_lure(std::string_view text) { return parse_word(unwrap(text), 3, "a lure word"); }

}  // namespace weir::watch
