#include "weir/store/breakers.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "first_column.hpp"
#include "locks.hpp"
#include "weir/model/text.hpp"

namespace weir::store {
namespace {

using runtime::TimePoint;
using std::chrono::milliseconds;

/// Converts between this process's clock and the database's.
class Timeline {
 public:
  Timeline(Transaction& transaction, TimePoint now)
      : here_{now},
        there_{transaction.query("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint")[0].number(0)} {}

  [[nodiscard]] std::int64_t to_stored(TimePoint time) const {
    if (time == runtime::never) return latest;
    return time == runtime::long_ago ? 0 : there_ + ((time - here_) / milliseconds{1});
  }

  [[nodiscard]] TimePoint from_stored(std::int64_t time) const {
    if (time == latest) return runtime::never;
    return time == 0 ? runtime::long_ago : here_ + milliseconds{time - there_};
  }

  [[nodiscard]] std::vector<std::int64_t> to_stored(const std::vector<TimePoint>& times) const {
    std::vector<std::int64_t> stored(times.size());
    std::ranges::transform(times, stored.begin(), [this](TimePoint time) { return to_stored(time); });
    return stored;
  }

  /// From numbers between commas.
  [[nodiscard]] std::vector<TimePoint> from_stored(std::string_view list) const {
    std::vector<TimePoint> times;
    while (!list.empty()) times.push_back(from_stored(std::stoll(std::string{model::take_until(list, ',')})));
    return times;
  }

 private:
  static constexpr std::int64_t latest = std::numeric_limits<std::int64_t>::max();

  TimePoint here_;
  std::int64_t there_;
};

const char* const breaker_columns = R"(
  source, state, disabled, since, refuses_until, cooldown_ms, consecutive, array_to_string(failures, ','),
  array_to_string(trips, ','), last_error, refused, last_reset, host)";
constexpr std::size_t host_column = 12;

StoredBreaker read_breaker(const Row& row, const Timeline& timeline) {
  return {.source = row.text(0),
          .status = {.breaker = {.state = static_cast<runtime::BreakerState>(row.number(1)),
                                 .disabled = row.flag(2),
                                 .since = timeline.from_stored(row.number(3)),
                                 .refuses_until = timeline.from_stored(row.number(4)),
                                 .cooldown = milliseconds{row.number(5)},
                                 .consecutive = row.number<unsigned>(6),
                                 .failures = timeline.from_stored(row.text(7))},
                     .trips = timeline.from_stored(row.text(8)),
                     .last_error = row.text(9),
                     .refused = row.number<std::uint64_t>(10)},
          .last_reset = row.number(11)};
}

/// Its daemon and its look-ups write the same rows.
void lock_installation(Transaction& transaction, const std::string& installation) {
  transaction.query("SELECT pg_advisory_xact_lock($1, hashtext($2))", installation_locks, installation);
}

std::vector<StoredBreaker> breakers_in(const Rows& rows, Transaction& transaction, TimePoint now) {
  if (rows.empty()) return {};
  const Timeline timeline{transaction, now};
  std::vector<StoredBreaker> breakers;
  for (const Row& row : rows) breakers.push_back(read_breaker(row, timeline));
  return breakers;
}

bool covers(std::string_view ordered, std::string_view source) {
  return ordered == source || ordered == source.substr(0, source.find(':'));
}

}  // namespace

BreakerOrders::BreakerOrders(Transaction& transaction) {
  for (const Row& row :
       transaction.query("SELECT source, disabled, last_reset, number FROM weir.breaker_orders ORDER BY 1")) {
    orders_.push_back({.source = row.text(0), .disabled = row.flag(1), .last_reset = row.number(2)});
    newest_ = std::max(newest_, row.number(3));
  }
}

void BreakerOrders::apply(runtime::Circuit& circuit, std::int64_t& last_reset, TimePoint now) const {
  if (disabled_by(circuit.name())) {
    circuit.disable(now);
  } else {
    circuit.enable(now);
  }
  for (const Order& order : orders_) {
    if (!covers(order.source, circuit.name()) || order.last_reset <= last_reset) continue;
    last_reset = order.last_reset;
    circuit.reset(now);
  }
}

std::optional<std::string> BreakerOrders::disabled_by(std::string_view source) const {
  const auto found =
      std::ranges::find_if(orders_, [&](const Order& order) { return order.disabled && covers(order.source, source); });
  return found == orders_.end() ? std::nullopt : std::optional{found->source};
}

std::int64_t give_order(Transaction& transaction, const std::string& source, BreakerCommand command) {
  // One at a time, so that orders become visible in the order of their numbers.
  transaction.query("LOCK weir.breaker_orders IN EXCLUSIVE MODE");
  const std::int64_t number = BreakerOrders{transaction}.newest() + 1;
  transaction.query("INSERT INTO weir.breaker_orders VALUES ($1, false, 0, 0) ON CONFLICT DO NOTHING", source);
  const std::array changes{"last_reset = $2", "disabled = true", "disabled = false"};
  transaction.query(
      fmt::format("UPDATE weir.breaker_orders SET number = $2, {} WHERE $1 IN (source, split_part(source, ':', 1))",
                  changes.at(static_cast<std::size_t>(command))),
      source, number);
  return number;
}

std::vector<std::string> yet_to_obey(Transaction& transaction, std::int64_t order) {
  return first_column(transaction.query("SELECT host FROM weir.running_daemons WHERE obeyed < $1", order));
}

std::vector<std::string> known_sources(Transaction& transaction) {
  return first_column(transaction.query(R"(
    SELECT 'ct' UNION SELECT 'ct:' || name FROM weir.ct_logs UNION SELECT source FROM weir.breakers
    UNION SELECT split_part(source, ':', 1) FROM weir.breakers UNION SELECT source FROM weir.dead_letters
    ORDER BY 1)"));
}

void write_breakers(Transaction& transaction, const std::string& installation, const std::string& host,
                    const std::vector<StoredBreaker>& breakers, TimePoint now) {
  if (breakers.empty()) return;
  const Timeline timeline{transaction, now};
  Columns<12> rows;
  for (const auto& [source, status, last_reset] : breakers) {
    const runtime::BreakerMemory& memory = status.breaker;
    rows.add(source, static_cast<int>(memory.state), memory.disabled, timeline.to_stored(memory.since),
             timeline.to_stored(memory.refuses_until), memory.cooldown / milliseconds{1}, memory.consecutive,
             timeline.to_stored(memory.failures), timeline.to_stored(status.trips), model::printable(status.last_error),
             status.refused, last_reset);
  }
  lock_installation(transaction, installation);
  transaction.query(R"(
    WITH gone AS (DELETE FROM weir.breakers WHERE installation = $1 AND source = ANY($3::text[])),
    forgotten AS (
      DELETE FROM weir.breaker_changes
      WHERE installation = $1 AND source = ANY($3::text[]) AND at < now() - interval '7 days')
    INSERT INTO weir.breaker_changes
    SELECT $1, source, $2, state, disabled
    FROM unnest($3::text[], $4::int2[], $5::bool[]) AS b (source, state, disabled)
    WHERE (state, disabled) IS DISTINCT FROM (
      SELECT (state, disabled) FROM weir.breaker_changes c
      WHERE (installation, c.source) = ($1, b.source) AND at >= now() - interval '7 days' ORDER BY at DESC LIMIT 1))",
                    installation, host, rows.arrays()[0].text(), rows.arrays()[1].text(), rows.arrays()[2].text());
  transaction.query(R"(
    INSERT INTO weir.breakers
    SELECT $13, source, $14, state, disabled, since, until, cooldown, consecutive, failures::int8[], trips::int8[],
           error, refused, last_reset
    FROM unnest($1::text[], $2::int[], $3::bool[], $4::int8[], $5::int8[], $6::int8[], $7::int[], $8::text[],
                $9::text[], $10::text[], $11::int8[], $12::int8[])
         AS b (source, state, disabled, since, until, cooldown, consecutive, failures, trips, error,
               refused, last_reset))",
                    rows, installation, host);
}

std::vector<StoredBreaker> read_own_breakers(Transaction& transaction, const std::string& installation, TimePoint now) {
  lock_installation(transaction, installation);
  return breakers_in(
      transaction.query(fmt::format("SELECT {} FROM weir.breakers WHERE installation = $1", breaker_columns),
                        installation),
      transaction, now);
}

void offer_breaker(Transaction& transaction, const std::string& installation, const std::string& source) {
  transaction.query("UPDATE weir.breakers SET from_lookup = true WHERE (installation, source) = ($1, $2)", installation,
                    source);
}

std::vector<StoredBreaker> take_offered_breakers(Transaction& transaction, const std::string& installation,
                                                 TimePoint now) {
  lock_installation(transaction, installation);
  return breakers_in(
      transaction.query(
          fmt::format(
              "UPDATE weir.breakers SET from_lookup = false WHERE installation = $1 AND from_lookup RETURNING {}",
              breaker_columns),
          installation),
      transaction, now);
}

std::vector<HostedBreaker> read_current_breakers(Transaction& transaction, TimePoint now) {
  const Timeline timeline{transaction, now};
  const BreakerOrders orders{transaction};
  std::vector<HostedBreaker> breakers;
  for (const Row& row : transaction.query(fmt::format(R"(
         WITH b AS (
           SELECT *, EXISTS (
             SELECT FROM weir.running_daemons d WHERE d.installation = k.installation
               AND (source NOT LIKE 'ct:%' OR source IN (
                 SELECT 'ct:' || name FROM weir.ct_logs l JOIN weir.ct_leases ON log = l.id
                 WHERE daemon = d.id))) AS running
           FROM weir.breakers k
           WHERE source NOT IN (SELECT 'ct:' || name FROM weir.ct_logs GROUP BY name HAVING NOT bool_or(listed)))
         SELECT {}
         FROM (SELECT *, row_number() OVER (PARTITION BY source ORDER BY running DESC, updated_at DESC) FROM b) r
         WHERE running OR row_number = 1 ORDER BY source, host)",
                                                      breaker_columns))) {
    StoredBreaker stored = read_breaker(row, timeline);
    // A daemon that is not running will obey when it starts, so this shows what it would do.
    runtime::Circuit circuit{stored.source, {.max_cooldown = std::chrono::hours{24 * 366}}};
    circuit.restore(stored.status, now);
    const runtime::CircuitStatus restored = circuit.status();
    orders.apply(circuit, stored.last_reset, now);
    if (circuit.status() != restored) stored.status = circuit.status();
    breakers.push_back({.host = row.text(host_column), .breaker = std::move(stored)});
  }
  return breakers;
}

}  // namespace weir::store
