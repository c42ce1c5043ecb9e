#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "weir/model/graph.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {

/// The last `label_count` labels of `name` without its wildcard, or its registrable domain if that is longer.
[[nodiscard]] inline std::string make_subject(std::string_view name, std::size_t label_count) {
  const std::size_t domain_size = model::owner_domain(name).size();
  std::string_view subject = model::without_wildcard(name);
  for (auto count = static_cast<std::size_t>(std::ranges::count(subject, '.')) + 1;
       count > label_count && subject.size() > domain_size; --count) {
    model::take_until(subject, '.');
  }
  return model::printable(subject, 300);
}

}  // namespace weir::watch
