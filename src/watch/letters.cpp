#include "letters.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uspoof.h>

#include "weir/model/dns_name.hpp"

namespace weir::watch {
namespace {

bool is_plain(char32_t c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

const USpoofChecker* spoof_checker() {
  static const icu::LocalUSpoofCheckerPointer checker = [] {
    UErrorCode status = U_ZERO_ERROR;
    icu::LocalUSpoofCheckerPointer made{uspoof_open(&status)};
    if (U_FAILURE(status) != 0) throw std::runtime_error{"ICU has no data on confusables"};
    return made;
  }();
  return checker.getAlias();
}

/// The Latin letters that it looks like, by UTS #39 and without accents. Empty if there are none.
std::string latin_for(UChar32 character) {
  // These pass for Latin letters in a URL bar, but UTS #39 maps them to small capitals or not at all.
  constexpr std::u16string_view odd = u"квмнтьпиԁκηετχωμɡıłøđħᴅᴍɴʀᴛᴋʙʜʟᴘᴀᴇ";
  constexpr std::string_view plain = "kbmhtbnudknetxwugilodhdmnrtkbhlpae";
  static_assert(odd.size() == plain.size());
  UErrorCode status = U_ZERO_ERROR;
  static const icu::Normalizer2* const decompose = icu::Normalizer2::getNFKDInstance(status);
  const UChar32 base = decompose->normalize(icu::UnicodeString{character}, status).char32At(0);
  if (is_plain(static_cast<char32_t>(base))) return {static_cast<char>(base)};
  if (const auto at = odd.find(static_cast<char16_t>(base)); U_IS_BMP(base) && at != std::u16string_view::npos)
    return {plain[at]};
  icu::UnicodeString skeleton;
  uspoof_getSkeletonUnicodeString(spoof_checker(), 0, icu::UnicodeString{base}, skeleton, &status);
  std::string latin;
  skeleton.foldCase();
  for (const char16_t unit : std::u16string_view{skeleton.getBuffer(), static_cast<std::size_t>(skeleton.length())}) {
    if (is_plain(unit)) {
      latin += static_cast<char>(unit);
    } else if (u_charType(unit) != U_NON_SPACING_MARK) {
      return {};
    }
  }
  return latin == "rn" ? "m" : latin;
}

const std::string& remembered_latin_for(UChar32 character) {
  thread_local std::unordered_map<UChar32, std::string> known;
  if (const auto found = known.find(character); found != known.end()) return found->second;
  return known.emplace(character, latin_for(character)).first->second;
}

}  // namespace

Letters Letters::of_name(std::string_view name) {
  return name.contains("xn--") ? of_text(model::to_unicode_name(name)) : of_reading(name);
}

Letters Letters::of_reading(std::string_view bytes) {
  Letters letters;
  for (const char c : bytes) letters.append(c);
  return letters;
}

Letters Letters::of_text(std::string_view text) {
  Letters letters;
  const icu::UnicodeString decoded = icu::UnicodeString::fromUTF8(text);
  for (std::int32_t i = 0; i < decoded.length(); i = decoded.moveIndex32(i, 1)) {
    const UChar32 character = decoded.char32At(i);
    if (character < 0x80) {
      letters.append(static_cast<char>(character));
    } else if (const std::string& latin = remembered_latin_for(character); !latin.empty()) {
      for (const char c : latin) letters.append(c, disguised);
    } else if (u_isalnum(character) != 0) {
      letters.append(static_cast<char>(0x80 + (character % 127)));
    } else if (letters.size_ > 0) {
      letters.marks_.at(letters.size_ - 1) |= disguised;
    }
  }
  return letters;
}

void Letters::append(char c, std::uint8_t marks) {
  const auto byte = static_cast<unsigned char>(c);
  if (!is_plain(byte) && byte < 0x80) {
    marks_[size_] |= c == '.' ? after_break | after_dot : after_break;
  } else if (size_ < capacity) {
    const bool changes = size_ == 0 || is_digit(c) != is_digit(letters_[size_ - 1]);
    marks_[size_] |= changes ? marks | after_change : marks;
    letters_[size_++] = c;
  }
}

std::size_t Letters::count(Span span, Mark mark) const {
  std::size_t found = 0;
  for (std::size_t i = span.begin; i < span.end; ++i) found += (marks_[i] & mark) != 0 ? 1U : 0U;
  return found;
}

std::size_t Letters::breaks_in(Span span) const { return count({span.begin + 1, span.end}, after_break); }

std::size_t Letters::dots_in(Span span) const { return count({span.begin + 1, span.end}, after_dot); }

bool Letters::is_disguised(Span span) const { return count(span, disguised) > 0; }

Span Letters::token_around(Span span) const {
  while (!is_edge(span.begin)) --span.begin;
  while (!is_edge(span.end)) ++span.end;
  return span;
}

Span Letters::label_around(Span span) const {
  while (span.begin > 0 && (marks_[span.begin] & after_dot) == 0) --span.begin;
  while (span.end < size_ && (marks_[span.end] & after_dot) == 0) ++span.end;
  return span;
}

Span Letters::label(std::size_t number) const {
  Span span{size_, size_};
  for (std::size_t i = 0; i <= number; ++i) {
    if (span.begin == 0) return {};
    span = label_around({span.begin - 1, span.begin});
  }
  return span;
}

}  // namespace weir::watch
