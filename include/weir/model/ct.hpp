#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "weir/model/bytes.hpp"
#include "weir/model/certificate.hpp"
#include "weir/model/score.hpp"

namespace weir::model {

/// Entries of a log, from `begin` up to but not including `end`.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

enum class LogProtocol : std::uint8_t { rfc6962, tiled };

/// A log as its list describes it.
struct LogInfo {
  /// Base64, as in the list.
  std::string id;
  /// The address without its scheme, which is what people call a log by.
  std::string name;
  LogProtocol protocol = LogProtocol::rfc6962;
  /// Where reads go. Ends with a slash.
  std::string url;
  /// The first line of a tiled log's checkpoints.
  std::string origin;
  /// DER SubjectPublicKeyInfo.
  std::string key;
  /// As the list words it. May be empty.
  std::string description;
  /// Seconds since 1970 by which all of its certificates will have expired, if the list says.
  std::optional<std::int64_t> expires_at;

  bool operator==(const LogInfo&) const = default;
};

/// A tree head whose signature has been checked.
struct TreeHead {
  std::uint64_t size = 0;
  /// Milliseconds since 1970.
  std::uint64_t timestamp = 0;
  Hash root{};

  bool operator==(const TreeHead&) const = default;
};

/// The right edge of a Merkle tree: the root of each complete subtree, largest first. It is all that appending needs.
struct Frontier {
  std::uint64_t size = 0;
  std::vector<Hash> subtrees;

  bool operator==(const Frontier&) const = default;
};

/// How far a log has been read. Every entry from `first_index` up to `read.size` is durable.
struct LogPosition {
  std::uint64_t first_index = 0;
  Frontier read;
  /// The tree at the last signed head that it matched, and so the place to go back to.
  Frontier verified;
  /// The entries after `verified` will never match, so `read` must be replaced at a signed head.
  bool adrift = false;
  /// Signed heads that `read` has yet to match, smallest first.
  std::vector<TreeHead> heads;
  /// How often the entries after `verified` have failed to match.
  unsigned failed_readings = 0;
  /// The head at `first_index`, if reading began at one.
  std::optional<TreeHead> first_head;

  bool operator==(const LogPosition&) const = default;
};

/// Entries that were read and matched, but did not hash to the log's signed head.
struct UnverifiedRange {
  Frontier start;
  TreeHead head;

  [[nodiscard]] Range range() const { return {.begin = start.size, .end = head.size}; }
  bool operator==(const UnverifiedRange&) const = default;
};

/// The right to write for a log. A later epoch fences off every earlier one.
struct Lease {
  /// The log's number in the database.
  std::int32_t log = 0;
  std::int64_t epoch = 0;

  auto operator<=>(const Lease&) const = default;
};

/// What a daemon gets with a lease.
struct Assignment {
  std::string log_id;
  Lease lease;
  bool from_beginning = false;
  /// Absent until the log has given a first head.
  std::optional<LogPosition> position;
  std::vector<UnverifiedRange> unverified;
  /// The log joined the list after the first start, so its new entries take priority over its history.
  bool is_late_addition = false;
  /// See `LogUpdate::history`.
  std::optional<Frontier> history;
};

/// Something a log did that its signature promised it would not.
struct Misbehaviour {
  /// The same for each report of the same event.
  std::string key;
  std::string reason;

  bool operator==(const Misbehaviour&) const = default;
};

/// The `Misbehaviour::key` for entries from `begin_index` on that do not hash to a signed head.
[[nodiscard]] inline std::string make_mismatch_key(std::uint64_t begin_index) {
  return "mismatch " + std::to_string(begin_index);
}

/// What a log's reader wants made durable. Applying it twice changes nothing.
struct LogUpdate {
  Lease lease;
  std::optional<LogPosition> position;
  /// How far the entries before `position->first_index` have been read, while they are still being read.
  std::optional<Frontier> history;
  /// Everything before this has been verified.
  std::uint64_t verified_size = 0;
  std::uint64_t tree_size = 0;
  std::vector<UnverifiedRange> unverified;
  /// About to be read again. What is stored from these is retracted unless it is found again.
  std::vector<Range> doubted;
  std::vector<Misbehaviour> misbehaviour;
  /// When the log last gave a valid head, in seconds since 1970. Lag means nothing if that was long ago.
  std::optional<std::int64_t> last_head_at;
  /// Empty while the log answers.
  std::string error;

  bool operator==(const LogUpdate&) const = default;
};

/// Why a certificate is one of the operator's own.
struct Match {
  std::string name;
  /// If there is nothing new about it.
  int score = 0;
  std::string reason;
  /// All of its names that are watched, and the entries of the watchlist that cover them.
  std::vector<std::string> own_names;
  std::set<std::string> items;
};

/// Someone else's name that concerns the operator.
struct Suspect {
  /// "lookalike" or "pattern".
  std::string kind;
  std::string name;
  /// The shortest suffix of `name` that contains the match, and no shorter than the registrable domain.
  std::string subject;
  int score = 0;
  std::vector<std::string> reasons;
  Signals signals;
};

/// One log entry on its way to the database.
struct LogEntry {
  Lease lease;
  std::string log_name;
  std::uint64_t index = 0;
  /// The MerkleTreeLeaf, as the log gave it.
  std::string leaf;
  bool precertificate = false;
  /// The log's timestamp, in seconds since 1970.
  std::int64_t logged_at = 0;
  /// Of the whole certificate. A precertificate's leaf holds only a part of it.
  std::optional<Hash> sha256;
  Certificate certificate;
  std::optional<Match> match;
  std::vector<Suspect> suspects;
  /// Why some names were not read or not stored. If set, the entry is also a dead letter.
  std::string name_error;

  [[nodiscard]] bool is_hit() const { return match || !suspects.empty(); }
};

}  // namespace weir::model
