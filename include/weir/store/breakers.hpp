#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/runtime/circuit.hpp"
#include "weir/store/sql.hpp"

/// Breakers' states, which belong to one installation, and operators' orders, which reach all of them.
/// Each `now` is the caller's clock at the time of the call; stored times follow the database's clock.
namespace weir::store {

struct StoredBreaker {
  std::string source;
  runtime::CircuitStatus status;
  std::int64_t last_reset = 0;

  bool operator==(const StoredBreaker&) const = default;
};

struct HostedBreaker {
  std::string host;
  StoredBreaker breaker;
};

class BreakerOrders {
 public:
  BreakerOrders() = default;
  explicit BreakerOrders(Transaction& transaction);

  /// Brings a circuit in line with the orders. `last_reset` is the last that it has obeyed, and is updated.
  void apply(runtime::Circuit& circuit, std::int64_t& last_reset, runtime::TimePoint now) const;
  /// The source whose order keeps this one disabled.
  [[nodiscard]] std::optional<std::string> disabled_by(std::string_view source) const;
  [[nodiscard]] std::int64_t newest() const { return newest_; }

 private:
  struct Order {
    std::string source;
    bool disabled = false;
    std::int64_t last_reset = 0;
  };

  std::vector<Order> orders_;
  std::int64_t newest_ = 0;
};

enum class BreakerCommand : std::uint8_t { reset, disable, enable };

/// Returns the order's number.
std::int64_t give_order(Transaction& transaction, const std::string& source, BreakerCommand command);
/// The hosts of running daemons that have not yet obeyed this order.
[[nodiscard]] std::vector<std::string> yet_to_obey(Transaction& transaction, std::int64_t order);
/// Every name that an order can usefully have.
[[nodiscard]] std::vector<std::string> known_sources(Transaction& transaction);

void write_breakers(Transaction& transaction, const std::string& installation, const std::string& host,
                    const std::vector<StoredBreaker>& breakers, runtime::TimePoint now);
[[nodiscard]] std::vector<StoredBreaker> read_own_breakers(Transaction& transaction, const std::string& installation,
                                                           runtime::TimePoint now);
/// Has the installation's daemon, if one is running, go on from what another of its processes has written.
void offer_breaker(Transaction& transaction, const std::string& installation, const std::string& source);
/// Each of those, once.
[[nodiscard]] std::vector<StoredBreaker> take_offered_breakers(Transaction& transaction,
                                                               const std::string& installation, runtime::TimePoint now);
/// Those of running daemons, and the last word on each other source, as they are under the present orders.
[[nodiscard]] std::vector<HostedBreaker> read_current_breakers(Transaction& transaction, runtime::TimePoint now);

}  // namespace weir::store
