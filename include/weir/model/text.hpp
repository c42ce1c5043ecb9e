#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace weir::model {

/// Outside text, made fit for a terminal, a log line or a text column: valid UTF-8 on one line, with control and
/// direction characters written as escapes, and cut after about `limit` bytes.
[[nodiscard]] std::string printable(std::string_view text, std::size_t limit = 2000);

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string_view without_bom(std::string_view text);
[[nodiscard]] std::string to_lower_ascii(std::string_view text);
[[nodiscard]] bool is_ascii(std::string_view text);
/// Decimal digits and nothing else.
[[nodiscard]] std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// Removes the text up to the first `separator` from `rest`, and returns it.
std::string_view take_until(std::string_view& rest, char separator);

/// Throws `std::runtime_error` naming the file and the cause, also when it is longer than `limit`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t limit);
/// Readers see the old content or the new, never a part.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace weir::model
