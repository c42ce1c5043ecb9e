#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/observation.hpp"
#include "weir/store/jobs.hpp"

/// What services have answered, and how that differs from what they answered before.
namespace weir::store {

struct Comparison {
  /// No poll of this question has been finished yet.
  bool baseline = false;
  /// This poll is cut, or each earlier one was.
  bool doubtful = false;
  std::vector<model::Change> changes;
  /// Those of the facts that have changed or gone.
  std::vector<model::Edge> ended;
};

/// Stores the facts of one response to a watched job. Only its last response can show that a fact has gone.
[[nodiscard]] Comparison compare_facts(Transaction& transaction, const HeldJob& held, const model::Observation& seen);

/// Unless it was `followed` up, it makes no later job needless.
void write_answer(Transaction& transaction, const model::Job& job, const model::Observation& seen, bool followed);

struct StoredAnswer {
  std::string summary;
  std::string caveat;
  std::chrono::seconds age{};
};

[[nodiscard]] std::optional<StoredAnswer> read_answer(Transaction& transaction, const model::Question& question);
/// Of the questions with this one's source and kind, newest first.
[[nodiscard]] std::vector<StoredAnswer> read_similar_answers(Transaction& transaction, const model::Question& question);

}  // namespace weir::store
