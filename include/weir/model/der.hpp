#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir::model::der {

/// Identifier octets.
enum Tag : std::uint8_t {
  boolean = 0x01,
  integer = 0x02,
  octet_string = 0x04,
  object_id = 0x06,
  sequence = 0x30,
  set = 0x31,
  dns_name = 0x82,
  version = 0xA0,
  extensions = 0xA3,
};

struct Element {
  std::uint8_t tag = 0;
  std::string_view content;
  /// With its header.
  std::string_view whole;
};

/// Steps through sibling elements without decoding them. Errors throw `Malformed`.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  Element next();
  Element next(Tag expected);
  /// The elements inside the next one.
  Reader enter(Tag expected) { return Reader{next(expected).content}; }
  /// Passes over the next element if it has this tag.
  void skip_if(Tag tag);

 private:
  std::string_view rest_;
};

[[nodiscard]] std::string encode(std::uint8_t tag, std::string_view content);

/// A string element of any type, as UTF-8; its bytes as they are if it is not what its type says.
[[nodiscard]] std::string to_text(const Element& element);
/// Seconds since 1970, or nothing for a time that cannot be read.
[[nodiscard]] std::optional<std::int64_t> to_unix_time(const Element& element);
/// The short name of an object identifier, such as "CN", or else its numbers.
[[nodiscard]] std::string to_object_name(const Element& element);
/// Such as "2.5.4.3".
[[nodiscard]] std::string to_object_numbers(const Element& element);

}  // namespace weir::model::der
