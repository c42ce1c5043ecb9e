#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/finding.hpp"
#include "weir/model/graph.hpp"
#include "weir/model/job.hpp"

/// What passes between a service's adapter and the database.
namespace weir::model {

/// Something that is expected to stay as it is. Volatile fields are never facts.
struct Fact {
  /// The key of the entity.
  std::string about;
  std::string what;
  /// Tells apart facts of which there are several, such as directors.
  std::string which;
  std::string value;
  /// Ends when the fact does.
  std::optional<Edge> edge;
  /// See `Change::severity`.
  std::optional<double> severity;
};

/// A certificate that a search engine knows. It has no TBSCertificate, so it is not a `Certificate`.
struct PastCertificate {
  std::uint64_t id = 0;
  /// The watchlist item that was queried, and the names that it covers.
  std::string item;
  std::vector<std::string> watched_names;
  std::vector<std::string> names;
  std::string issuer;
  std::optional<std::string> serial;
  std::optional<std::int64_t> logged_at;
  std::optional<std::int64_t> not_before;
  std::optional<std::int64_t> not_after;
};

/// What an adapter made of one response.
struct Observation {
  enum class Coverage : std::uint8_t {
    /// What is not there may still exist.
    partial,
    /// What is in none of the job's responses is missing.
    complete,
    /// As `complete`, but absence proves too little to report. It is forgotten, so that a return is news.
    unsure,
    /// There is more than the job reads, so what seems new may only have been out of sight.
    cut,
    /// The job broke off, so it is not even a baseline.
    broken,
  };

  /// A JSON object, for people.
  std::string summary = "{}";
  Graph graph;
  std::vector<Finding> findings;
  std::vector<Evidence> evidence;
  std::vector<PastCertificate> past_certificates;
  std::vector<Job> follow_ups;
  /// The cursor, if the job needs another call.
  std::optional<std::string> next;

  std::vector<Fact> facts;
  Coverage coverage = Coverage::partial;
  /// A fact has ended once it is missing from this many complete polls in a row.
  int polls_until_gone = 1;
  /// What the operator should know about this answer's limits.
  std::string caveat;
  /// False for a body with more personal data than the graph needs.
  bool keep_body = true;
};

}  // namespace weir::model
