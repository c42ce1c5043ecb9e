#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/finding.hpp"
#include "weir/policy/finding_policy.hpp"
#include "weir/store/sql.hpp"

/// The only code that creates, rescores or reopens a finding, or raises an alert.
namespace weir::store {

struct FindingReport {
  /// Its `key` must not be empty.
  model::Finding finding;
  std::optional<model::Score> name_score;
  model::Signals signals;
  policy::MergeMode mode = policy::MergeMode::keep_highest;
  /// For a certificate: `weir.issuance` of its issuer and serial.
  Value issuance;
  /// If set, the finding of the same kind with this key takes the report's key and subject.
  Value previous_key;
  /// For a kind whose subject may be either ours or a third party's.
  bool is_subject_watched = false;
};

struct WriteResult {
  /// 0 if reasons were to be appended to a finding that does not exist.
  std::int64_t id = 0;
  /// True for the first report of a finding that did not exist.
  bool is_inserted = false;
  /// Before any of the reports.
  std::optional<int> previous_name_score;
};

/// Excludes every other writer of findings until the transaction ends. Call it before reading what a report depends on.
void lock_findings(Transaction& transaction);

/// Applies `policy::FindingPolicy` to each report in turn, and returns a result for each. Reports may share a finding.
std::vector<WriteResult> write_findings(Transaction& transaction, const std::vector<FindingReport>& reports);

/// As `write_findings`, but returns the inserted findings.
std::vector<model::Finding> write_and_list_inserted(Transaction& transaction,
                                                    const std::vector<FindingReport>& reports);

/// The `changes` column: a JSON array, or NULL if `changes` is empty.
[[nodiscard]] Value serialize_changes(const std::vector<model::Change>& changes);

/// Appends "it recovered at TIME", and `detail` if not empty, to the reasons of the finding `kind` and `key`.
[[nodiscard]] FindingReport make_recovery_report(std::string kind, std::string key, std::string_view detail = {});

}  // namespace weir::store
