#pragma once

#include <set>
#include <string>
#include <vector>

#include "weir/store/ct_ledger.hpp"

/// Which logs a daemon should read, by their ids.
namespace weir::store {

struct LogOffer {
  std::vector<std::string> logs;
  /// The daemon is assigned these only if every other daemon fails to read them too.
  std::vector<std::string> failing_logs;

  bool operator==(const LogOffer&) const = default;
};

/// Makes `member` a candidate for `offer.logs`.
void offer_to_read(Transaction& transaction, Membership member, const LogOffer& offer);

/// Those that it should take or keep.
[[nodiscard]] std::set<std::string> read_share(Transaction& transaction, Membership member);

/// Ends each of its logs that has expired and keeps failing while another answers. Returns all that have ended.
[[nodiscard]] std::vector<std::string> end_expired_logs(Transaction& transaction, Membership member);

}  // namespace weir::store
