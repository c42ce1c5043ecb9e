#pragma once

#include <string>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/model/finding.hpp"
#include "weir/policy/certificate_policy.hpp"
#include "weir/store/sql.hpp"

/// The findings that rest on certificates in logs.
namespace weir::store {

struct HitSettings {
  model::TrustSettings trust;
  model::Enricher enrich;
};

struct Hit {
  const model::LogEntry* entry = nullptr;
  policy::CertificateOrigin origin = policy::CertificateOrigin::log_tail;

  [[nodiscard]] policy::CertificateTiming get_timing() const {
    return {.origin = origin,
            .logged_at = entry->logged_at,
            .not_before = entry->certificate.not_before,
            .not_after = entry->certificate.not_after};
  }
};

struct EntryFinding {
  const model::LogEntry* entry = nullptr;
  model::Finding finding;
};

/// Takes one entry for each stored certificate, oldest first. Writes their findings, graph and jobs, and returns the
/// findings that are new.
[[nodiscard]] std::vector<EntryFinding> write_hits(Transaction& transaction,
                                                   const std::vector<const model::LogEntry*>& entries,
                                                   const HitSettings& settings);

/// Undoes what these certificates, by their hashes in hexadecimal, had led to, and queues a retraction of each alert
/// that was sent. Returns the subjects of the findings that rested on them alone.
[[nodiscard]] std::vector<std::string> retract_hits(Transaction& transaction, const std::vector<std::string>& hashes);

}  // namespace weir::store
