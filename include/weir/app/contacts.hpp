#pragma once

#include <string>
#include <vector>

#include "weir/app/config.hpp"

/// What a runnable config would do, and whom it would tell what.
namespace weir::app {

struct Contact {
  std::string host;
  std::string purpose;

  auto operator<=>(const Contact&) const = default;
};

/// Works offline, so the logs of a list at a URL are known only once a run has cached it.
[[nodiscard]] std::vector<Contact> list_contacts(const Config& config);

[[nodiscard]] std::string describe_watch(const Config& config);
/// A line for each source.
[[nodiscard]] std::vector<std::string> describe_disclosures(const Config& config);
/// What is valid, but may not be what the operator meant.
[[nodiscard]] std::vector<std::string> list_warnings(const Config& config);

}  // namespace weir::app
