#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/watch/lookalikes.hpp"

namespace weir::watch {

/// All that [watch] says about certificates.
struct RuleSettings {
  std::vector<WatchItem> domains;
  std::vector<Brand> brands;
  std::vector<std::string> lures;
  std::vector<std::string> patterns;
  model::TrustSettings trust;

  [[nodiscard]] bool matches_nothing() const { return domains.empty() && brands.empty() && patterns.empty(); }
  /// The brands, lures and patterns as JSON, the same in any order. Empty if nothing is sought beyond the domains.
  [[nodiscard]] std::string searches() const;
  void add_searches(const std::string& stored);
};

/// Adds the tree of each registrable domain that carries a brand and has a watched name. Its other names are neither
/// lookalikes nor watched, and would otherwise match nothing.
void add_brand_domains(RuleSettings& settings);

/// Throws `InvalidItem` unless it is an RE2 expression that does not match everything.
void validate_pattern(const std::string& pattern);

/// Decides which names concern the operator. Any thread may use it.
class Rules {
 public:
  explicit Rules(RuleSettings settings);
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;
  ~Rules();

  [[nodiscard]] const RuleSettings& settings() const { return settings_; }
  [[nodiscard]] const Watchlist& watchlist() const { return watchlist_; }

  /// The strongest of each kind for each subject. `notes` are told why a name is none.
  [[nodiscard]] std::vector<model::Suspect> find_suspects(std::span<const std::string> names,
                                                          std::vector<std::string>* notes = nullptr) const;

 private:
  class Patterns;

  [[nodiscard]] std::vector<model::Suspect> examine(std::span<const std::string> names,
                                                    std::vector<std::string>* notes) const;

  RuleSettings settings_;
  Watchlist watchlist_;
  /// Each is absent if it has nothing to seek.
  std::optional<Lookalikes> lookalikes_;
  std::unique_ptr<const Patterns> patterns_;
  /// Digests of the names of recent certificates with no suspect. Each issuance comes again, from this log and others.
  mutable std::vector<std::atomic<std::uint64_t>> cleared_;
};

}  // namespace weir::watch
