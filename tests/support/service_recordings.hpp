#pragma once

#include <map>
#include <string>
#include <vector>

#include "weir/model/job.hpp"
#include "weir/net/http.hpp"

namespace weir::test {

/// A recorded response, and what an adapter must make of it.
struct RecordedCase {
  std::string file;
  /// The source, the kind and the subject.
  model::Question question;
  /// Distinct entities, by type.
  std::map<std::string, std::size_t> entities;
  /// A part of the summary, or of the error.
  std::string says;
  model::Reply reply = model::Reply::answer;
  std::size_t findings = 0;
  std::size_t follow_ups = 0;
  bool more = false;

  /// The status is in the name of `file`.
  [[nodiscard]] net::Response read_response() const;
};

[[nodiscard]] std::vector<RecordedCase> list_recorded_cases();

}  // namespace weir::test
