#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir::watch {

/// The company numbers in a list, or in one column of a spreadsheet's CSV: the one headed IČO, or else the only one
/// that holds such numbers. Throws `InvalidItem`, beginning with `origin`, rather than pass over a number.
[[nodiscard]] std::vector<std::string> parse_company_list(std::string_view text, std::string_view origin);

}  // namespace weir::watch
