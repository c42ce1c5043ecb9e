#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "sim/certificates.hpp"
#include "sim/keys.hpp"
#include "sim/merkle_tree.hpp"
#include "weir/model/ct.hpp"
#include "weir/net/http.hpp"

namespace weir::sim {

/// How a log behaves. A value of 0 turns a fault off; `_every` counts the log's requests.
struct Behaviour {
  /// The most entries in a reply, which also ends at a multiple of this.
  std::uint64_t page_size = 256;
  std::uint64_t delay_ms = 0;
  /// Delays a data tile by this much more, as one that is in no cache.
  std::uint64_t slow_every = 0;
  std::uint64_t slow_ms = 0;
  std::uint64_t gzip = 0;
  /// Requests past these get 429. The first is shared by the logs of one `Placement::owner`.
  std::uint64_t calls_per_min = 0;
  std::uint64_t connection_calls_per_min = 0;
  std::uint64_t throttle_every = 0;
  std::uint64_t retry_after_s = 0;
  /// Answers 503 with a page of HTML.
  std::uint64_t fail_every = 0;
  /// Closes the connection in the middle of the body.
  std::uint64_t cut_every = 0;
  /// Sends a page a byte at a time, and never all of it.
  std::uint64_t drip_every = 0;
  /// Puts this many megabytes of spaces behind a page. With `gzip` that is a bomb.
  std::uint64_t bloat_every = 0;
  std::uint64_t bloat_mb = 0;
  /// Answers a proof's request with 500 and `retry_after_s`, with 429, or a byte at a time.
  std::uint64_t broken_proofs = 0;
  std::uint64_t throttled_proofs = 0;
  std::uint64_t dripped_proofs = 0;
  /// Answers as a lagging front end would: with the head before the newest, and without the newest entries.
  std::uint64_t stale_every = 0;
  /// Deletes an unfilled tile as soon as the full one exists.
  std::uint64_t drop_partial_tiles = 0;
  std::uint64_t junk_signatures = 0;
  std::uint64_t bad_signature = 0;
  std::uint64_t no_proofs = 0;
  /// Signs a tree of this size with a root that is not its own.
  std::uint64_t fork_size = 0;
  /// Serves another entry in the place of `tamper_index`, this many times. It is for `forged.` and the watched domain.
  std::uint64_t tamper_times = 0;
  std::uint64_t tamper_index = 0;

  /// By its name above. Throws for an unknown one.
  void set(const std::string& name, std::uint64_t value);
};

/// What the log has served: the judge of tests.
struct Ledger {
  std::uint64_t requests = 0;
  std::uint64_t faults = 0;
  /// Of the faults, the requests that were over a limit.
  std::uint64_t throttled = 0;
  std::uint64_t entries_served = 0;
  std::string user_agent;
  /// For how long it has had a request in hand.
  std::chrono::steady_clock::duration busy{};
};

/// Which issuances a log takes, and whose it is.
struct Placement {
  /// Entry n is of issuance `first_issuance` + n * `stride`, so that logs overlap as real ones do.
  std::uint64_t first_issuance = 0;
  double stride = 0.5;
  /// Empty for a log that stands alone.
  std::string owner;
};

/// A signed CT log. Its even entries are precertificates. Safe to use from any thread.
class Log {
 public:
  Log(std::string name, model::LogProtocol protocol, Population population, Placement placement);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] model::LogProtocol protocol() const { return protocol_; }
  [[nodiscard]] const std::string& owner() const { return placement_.owner.empty() ? name_ : placement_.owner; }
  [[nodiscard]] std::string public_key() const { return key_.public_der(); }
  [[nodiscard]] std::string id() const;

  /// These sign a new head.
  void grow(std::uint64_t entries);
  void add(const Issuance& issuance, bool precertificate);
  /// Logs these bytes as a certificate, whatever they are.
  void add_der(std::string der);
  /// Takes entries in, which the next head will cover.
  void accept(std::uint64_t entries);

  void behave(const Behaviour& behaviour);
  [[nodiscard]] Behaviour behaviour() const;
  [[nodiscard]] Ledger ledger() const;
  [[nodiscard]] std::uint64_t size() const;
  /// The hexadecimal TBS hash of each watched issuance that `grow` has logged from `first_index` on.
  [[nodiscard]] std::set<std::string> watched(std::uint64_t first_index = 0) const;

  /// Notes a request's arrival, and returns how long its answer will take. `path` is what follows the log's name.
  [[nodiscard]] std::chrono::milliseconds receive(std::string_view path, bool over_limit);
  /// `origin` is the log's address without the scheme.
  [[nodiscard]] net::Response serve(std::string_view path, const net::ServerRequest& request, bool over_limit,
                                    const std::string& origin);

 private:
  friend class LogEndpoints;

  struct Entry {
    /// The certificate, or the precertificate's TBS.
    std::string der;
    /// Empty for a certificate.
    std::string precertificate;
  };

  [[nodiscard]] static Entry entry_of(const Issuance& issuance, bool precertificate);
  [[nodiscard]] std::uint64_t issuance_at(std::uint64_t index) const;
  [[nodiscard]] Entry entry(std::uint64_t index) const;
  [[nodiscard]] std::string timestamped(const Entry& entry, std::uint64_t index) const;
  void add_entry(Entry entry);
  void append(std::uint64_t entries);
  [[nodiscard]] bool strikes(std::uint64_t every);
  void spoil(net::Response& response, bool is_page);

  std::string name_;
  model::LogProtocol protocol_;
  Population population_;
  Placement placement_;
  Key key_;

  mutable std::mutex mutex_;
  MerkleTree tree_;
  std::map<std::uint64_t, Entry> added_;
  std::set<std::uint64_t> signed_sizes_{0};
  Behaviour behaviour_;
  Ledger ledger_;
  std::uint64_t tiles_asked_ = 0;
  std::chrono::steady_clock::time_point busy_until_;
};

}  // namespace weir::sim
