#pragma once

#include <functional>
#include <istream>
#include <span>
#include <string>
#include <string_view>

namespace weir::app {

/// Gets the readings of one name.
using NameUse = std::function<void(std::span<const std::string>)>;

/// Takes a name or a URL.
void read_name(std::string_view text, const NameUse& use);
/// Lists of names often come with a rank, an address or a date on each line, so every field that could be a name is
/// tried. Throws `UsageError` unless it is text.
void read_names(std::istream& in, const NameUse& use);

}  // namespace weir::app
