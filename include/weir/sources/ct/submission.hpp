#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weir/model/ct.hpp"

namespace weir::sources::ct {

/// What a log says was submitted with an entry.
struct Submission {
  /// Empty for a final certificate.
  std::string precertificate;
  /// The chain's certificates, which a tiled log leaves out.
  std::vector<std::string> issuers;
  /// Their SHA-256, in either protocol.
  std::vector<model::Hash> fingerprints;
};

/// Reads one of `Leaves::extras`. Throws `Malformed`.
[[nodiscard]] Submission parse_submission(std::string_view extra, model::LogProtocol protocol, bool precertificate);

}  // namespace weir::sources::ct
