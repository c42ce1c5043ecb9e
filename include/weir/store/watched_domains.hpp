#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "weir/policy/certificate_policy.hpp"
#include "weir/store/sql.hpp"

/// Since when each domain has been watched, and whether its earlier certificates are known.
namespace weir::store {

/// Makes `items` the current ones. An item that was watched before keeps its start time.
void register_watched_domains(Transaction& transaction, const std::vector<std::string>& items);

/// The current items whose baseline is complete.
[[nodiscard]] std::vector<std::string> list_domains_with_baseline(Transaction& transaction);

/// The baselines of a batch of certificates, read in one query.
class BaselineLookup {
 public:
  /// `names` are a certificate's watched names, and `items` the watchlist items that they matched.
  void add_certificate(std::span<const std::string> names, const std::set<std::string>& items);
  void load(Transaction& transaction);
  /// After `load`, for the arguments of an `add_certificate`.
  [[nodiscard]] policy::DomainBaseline get_baseline(std::span<const std::string> names,
                                                    const std::set<std::string>& items) const;

 private:
  std::set<std::string> requested_items_;
  std::map<std::string, policy::DomainBaseline> baselines_;
};

}  // namespace weir::store
