#include "weir/store/hits.hpp"

#include <map>
#include <ranges>
#include <set>

#include "certificate_history.hpp"
#include "first_column.hpp"
#include "name_findings.hpp"
#include "weir/store/certificate_findings.hpp"
#include "weir/store/finding_writer.hpp"
#include "weir/store/graph.hpp"
#include "weir/store/jobs.hpp"

namespace weir::store {
namespace {

using model::LogEntry;

std::vector<Hit> classify_origins(Transaction& transaction, const std::vector<const LogEntry*>& entries) {
  std::map<std::int32_t, std::uint64_t> initial_sizes;
  for (const Row& row : transaction.query(
           "SELECT id, initial_size FROM weir.ct_logs WHERE initial_size > first_index OR history_size IS NOT NULL"))
    initial_sizes[row.number<std::int32_t>(0)] = row.number<std::uint64_t>(1);
  std::vector<Hit> hits;
  for (const LogEntry* entry : entries) {
    const bool is_history = entry->index < initial_sizes[entry->lease.log];
    hits.push_back({entry, is_history ? policy::CertificateOrigin::log_history : policy::CertificateOrigin::log_tail});
  }
  return hits;
}

void write_certificate_graphs(Transaction& transaction, const std::set<const LogEntry*>& entries) {
  std::vector<model::Graph> graphs(entries.size());
  std::vector<Claim> claims;
  for (const auto& [entry, graph] : std::views::zip(entries, graphs)) {
    graph.add_certificate(entry->certificate);
    claims.push_back(
        {.graph = &graph, .source = "ct", .evidence = entry->log_name + " #" + std::to_string(entry->index)});
  }
  write_graph(transaction, claims);
}

}  // namespace

std::vector<EntryFinding> write_hits(Transaction& transaction, const std::vector<const LogEntry*>& entries,
                                     const HitSettings& settings) {
  if (entries.empty()) return {};
  const std::vector<Hit> hits = classify_origins(transaction, entries);
  std::vector<EntryFinding> findings = write_logged_certificates(transaction, hits, settings.trust);
  WrittenNameFindings name_findings = write_name_findings(transaction, hits);

  // A known lookalike's further certificates belong in the graph too.
  std::set<const LogEntry*> graph_entries;
  for (const LogEntry* entry : entries) {
    if (!entry->suspects.empty()) graph_entries.insert(entry);
  }
  std::vector<model::Job> jobs;
  for (const auto& [entry, finding] : findings) {
    graph_entries.insert(entry);
    if (finding.lead) jobs.append_range(settings.enrich({.node = *finding.lead, .score = finding.score}));
  }
  for (const model::Lead& lead : name_findings.leads) jobs.append_range(settings.enrich(lead));
  write_certificate_graphs(transaction, graph_entries);
  enqueue(transaction, jobs);
  findings.append_range(name_findings.inserted | std::views::as_rvalue);
  return findings;
}

std::vector<std::string> retract_hits(Transaction& transaction, const std::vector<std::string>& hashes) {
  lock_findings(transaction);
  std::vector<std::int64_t> finding_ids = detach_certificates(transaction, hashes);
  finding_ids.append_range(first_numbers(
      transaction.query("SELECT id FROM weir.findings WHERE kind = 'certificate' AND key = ANY($1::text[])", hashes)));
  // The lock waits for a transaction that is assigning an alert to a message.
  transaction.query(R"(
    INSERT INTO weir.retractions
    SELECT DISTINCT ON (finding, target) a.id, target, message, raised_at,
           json_build_object('id', f.id, 'kind', kind, 'subject', subject, 'score', score, 'status', status,
                             'reasons', reasons, 'first_seen', first_seen::timestamptz(0))
    FROM (SELECT * FROM weir.alerts WHERE finding = ANY($1::int8[]) FOR UPDATE) a JOIN weir.findings f ON f.id = finding
    WHERE message IS NOT NULL ORDER BY finding, target, raised_at DESC)",
                    finding_ids);
  std::vector<std::string> subjects = first_column(
      transaction.query("DELETE FROM weir.findings WHERE id = ANY($1::int8[]) RETURNING subject", finding_ids));
  delete_history(transaction, finding_ids, {policy::Trust::reported, policy::Trust::baseline, policy::Trust::accepted});
  retract_from_graph(transaction, hashes);
  return subjects;
}

}  // namespace weir::store
