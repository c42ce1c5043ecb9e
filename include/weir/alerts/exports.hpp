#pragma once

#include <chrono>
#include <functional>
#include <ostream>
#include <string>

#include "weir/model/json.hpp"

/// Streams findings in other tools' formats.
namespace weir::alerts {

/// Gets a finding as `weir findings list --json` gives it.
using FindingVisitor = std::function<void(const model::OrderedJson&)>;

struct Export {
  /// These visit the selected findings, and the confirmed ones among them, oldest first.
  std::function<void(const FindingVisitor&)> visit_findings;
  std::function<void(const FindingVisitor&)> visit_confirmed_findings;
  /// The database's.
  std::string identity;
  std::chrono::system_clock::time_point now;
  /// No export calls for blocking a name of which this is true, nor a tree with such a name in it.
  std::function<bool(const std::string&)> is_ours;

  /// It has been confirmed at some time, and its subject is neither ours nor many people's.
  [[nodiscard]] bool was_to_block(const model::OrderedJson& finding) const;
  [[nodiscard]] bool is_to_block(const model::OrderedJson& finding) const {
    return finding.at("status") == "confirmed" && was_to_block(finding);
  }
};

void write_csv(std::ostream& out, const Export& data);
/// Returns how many findings it has left out.
std::size_t write_rpz(std::ostream& out, const Export& data);
void write_stix(std::ostream& out, const Export& data);
void write_misp(std::ostream& out, const Export& data);

}  // namespace weir::alerts
