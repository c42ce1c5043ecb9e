#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir::watch {

/// Positions in `Letters`, from `begin` up to but not including `end`.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] bool holds(Span other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const Span&) const = default;
};

/// A name as the eye reads it: one byte for each letter or digit, and where the separators were. A letter of another
/// script becomes the Latin one that it looks like, or else a byte above 127.
class Letters {
 public:
  /// DNS allows no more.
  static constexpr std::size_t capacity = 253;

  /// Of a host name, whose labels may be in Punycode.
  [[nodiscard]] static Letters of_name(std::string_view name);
  /// Of what `text` gave.
  [[nodiscard]] static Letters of_reading(std::string_view bytes);
  /// Of UTF-8.
  [[nodiscard]] static Letters of_text(std::string_view text);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view text() const { return {letters_.data(), size_}; }
  [[nodiscard]] std::string_view text(Span span) const { return text().substr(span.begin, span.size()); }

  /// A token begins or ends here: at a separator, or where letters meet digits.
  [[nodiscard]] bool is_edge(std::size_t position) const {
    return position >= size_ || (marks_[position] & (after_break | after_change)) != 0;
  }
  /// That, or a lure word begins or ends here.
  [[nodiscard]] bool may_bound(std::size_t position) const {
    return position >= size_ || (marks_[position] & (after_break | after_change | by_lure)) != 0;
  }
  void note_lure(Span span) {
    marks_[span.begin] |= by_lure;
    marks_[span.end] |= by_lure;
  }
  /// How many separators lie inside.
  [[nodiscard]] std::size_t breaks_in(Span span) const;
  [[nodiscard]] std::size_t dots_in(Span span) const;
  /// Some letter in it only looks Latin, or has an accent.
  [[nodiscard]] bool is_disguised(Span span) const;

  /// These widen a span.
  [[nodiscard]] Span token_around(Span span) const;
  [[nodiscard]] Span label_around(Span span) const;
  /// Counted from the right, from 0.
  [[nodiscard]] Span label(std::size_t number) const;

 private:
  enum Mark : std::uint8_t { after_break = 1, after_dot = 2, after_change = 4, disguised = 8, by_lure = 16 };

  void append(char c, std::uint8_t marks = 0);
  [[nodiscard]] std::size_t count(Span span, Mark mark) const;

  std::array<char, capacity> letters_{};
  std::array<std::uint8_t, capacity + 1> marks_{};
  std::size_t size_ = 0;
};

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline constexpr auto glyph_table = [] {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table.at(byte) = static_cast<char>(byte);
  std::string_view{"oizeasbtbg"}.copy(&table['0'], 10);
  table['l'] = 'i';
  return table;
}();

/// One letter for all the characters that pass for it at a glance.
[[nodiscard]] constexpr char glyph_of(char c) { return glyph_table[static_cast<unsigned char>(c)]; }

/// The letter that two pass for together, or zero.
[[nodiscard]] constexpr char glyph_of_pair(char first, char second) {
  if (first == 'r' && second == 'n') return 'm';
  if (first == 'c' && second == 'l') return 'd';
  return first == 'v' && second == 'v' ? 'w' : '\0';
}

}  // namespace weir::watch
