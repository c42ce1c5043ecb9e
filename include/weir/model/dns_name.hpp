#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir::model {

/// Stands for a label that cannot be read. Like a redacted label, it could be any label.
inline constexpr std::string_view unknown_label = "?";

/// The lower-case ASCII (Punycode) form of UTF-8 text, or nothing if it is not a valid international name.
[[nodiscard]] std::optional<std::string> to_ascii_name(std::string_view name);

/// As a browser may display it. A label that is not valid Punycode has U+FFFD in it.
[[nodiscard]] std::string to_unicode_name(std::string_view name);

/// The host in a URL, or in a name that is followed by a port or a path.
[[nodiscard]] std::string_view host_of(std::string_view text);

/// Appends each name that some client could take `raw` to mean: lower case, printable ASCII, no final dot.
/// A name with a NUL counts both whole and cut there, and a URL both as it is and as its host.
void append_readings(std::string_view raw, std::vector<std::string>& names);

/// Has a dot, is not an address, and has only the characters of host names and wildcards.
[[nodiscard]] bool is_host_name(std::string_view name);

}  // namespace weir::model
