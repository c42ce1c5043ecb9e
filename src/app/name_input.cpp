#include "weir/app/name_input.hpp"

#include <algorithm>
#include <iostream>
#include <vector>

#include "weir/app/config.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/operations/arguments.hpp"

namespace weir::app {

void read_name(std::string_view text, const NameUse& use) {
  const std::string whole = operations::refang(text);
  static thread_local std::vector<std::string> readings;
  readings.clear();
  model::append_readings(model::host_of(whole), readings);
  if (!readings.empty()) use(readings);
}

void read_names(std::istream& in, const NameUse& use) {
  for (std::string text; std::cout && std::getline(in, text);) {
    if (text.contains('\0')) throw UsageError{"the input is not UTF-8 text; save it as UTF-8"};
    for (std::string_view line = text; !line.empty();) {
      const std::string_view field = line.substr(0, line.find_first_of(" \t\r,;|"));
      const std::size_t end = field.starts_with('#') ? std::min(line.find('\r'), line.size()) : field.size();
      if (!field.starts_with('#') && field.contains('.') &&
          field.find_first_not_of("0123456789.\"") != std::string_view::npos)
        read_name(field, use);
      line.remove_prefix(std::min(end + 1, line.size()));
    }
    // At the end of a slow pipe each hit shows at once; from a file, output goes in blocks.
    if (in.rdbuf()->in_avail() <= 0) std::cout.flush();
  }
}

}  // namespace weir::app
