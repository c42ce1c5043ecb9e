#include "weir/operations/arguments.hpp"

#include <stdexcept>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "weir/model/text.hpp"
#include "weir/watch/watch_item.hpp"

namespace weir::operations {

std::string to_query(std::string_view text) {
  constexpr std::size_t longest = 1000;
  text = model::trim(text);
  if (text.empty() || text.size() > longest || model::printable(text) != text) {
    throw std::invalid_argument{fmt::format("write from 1 to {} bytes of UTF-8 text, on one line", longest)};
  }
  return std::string{text};
}

std::string refang(std::string_view text) {
  std::string whole{watch::unwrap(text)};
  if (!whole.contains('[')) return whole;
  boost::replace_all(whole, "[.]", ".");
  boost::replace_all(whole, "[:]", ":");
  return whole;
}

std::string variable_for(std::string_view owner, std::string_view key) {
  return boost::to_upper_copy(boost::replace_all_copy(fmt::format("weir_{}_{}", owner, key), "-", "_"));
}

}  // namespace weir::operations
