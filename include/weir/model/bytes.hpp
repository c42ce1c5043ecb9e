#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weir::model {

/// Input that does not have the form that its format requires.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A SHA-256 digest.
using Hash = std::array<char, 32>;

[[nodiscard]] inline std::string_view view(const Hash& hash) { return {hash.data(), hash.size()}; }
/// Throws `Malformed` unless there are 32 bytes.
[[nodiscard]] Hash to_hash(std::string_view bytes);
/// The digest of the parts, joined.
[[nodiscard]] Hash sha256(std::initializer_list<std::string_view> parts);

[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::string to_base64(std::string_view bytes);
/// These throw `Malformed`.
[[nodiscard]] std::string from_hex(std::string_view text);
[[nodiscard]] std::string from_base64(std::string_view text);
void append_from_base64(std::string_view text, std::string& out);

void append_big_endian(std::uint64_t value, std::size_t width, std::string& out);

/// For C libraries, which spell bytes differently.
[[nodiscard]] inline const unsigned char* as_unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Reads big-endian, length-prefixed structures. Running past the end throws `Malformed`.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_{bytes} {}

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Malformed{"the data ends early"};
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t number(std::size_t width) {
    std::uint64_t value = 0;
    for (const char byte : take(width)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  /// A length of `width` bytes, then that many bytes.
  std::string_view prefixed(std::size_t width) { return take(number(width)); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace weir::model
