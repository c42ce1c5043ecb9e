#include "weir/store/meters.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/model/output.hpp"
#include "weir/model/text.hpp"

namespace weir::store {
namespace {

using runtime::Instant;
using runtime::Meter;

const char* const meter_columns = R"(
  array_to_string(slots, ','), counted_at, day_used, month_used, answers, paused_until, spent_until, stopped_until,
  throttles, refusals, reason, last_turn, updated_at)";
const char* const clock = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint";
constexpr std::size_t after_meter = 13;

Instant instant(std::int64_t stored) { return Instant{Instant::duration{stored}}; }
std::int64_t stored(Instant time) { return time.time_since_epoch().count(); }

runtime::MeterState read_state(const Row& row) {
  runtime::MeterState state{.last_turn = instant(row.number(11)),
                            .counted_at = instant(row.number(1)),
                            .updated_at = instant(row.number(12)),
                            .day_used = row.number(2),
                            .month_used = row.number(3),
                            .answers = row.number(4),
                            .paused_until = instant(row.number(5)),
                            .spent_until = instant(row.number(6)),
                            .stopped_until = instant(row.number(7)),
                            .throttles = row.number<unsigned>(8),
                            .refusals = row.number<unsigned>(9),
                            .reason = row.text(10)};
  for (std::string_view slots = row.text(0); !slots.empty();) {
    state.slots.push_back(instant(std::stoll(std::string{model::take_until(slots, ',')})));
  }
  return state;
}

std::string shown(Instant time) { return model::iso_time(std::chrono::system_clock::to_time_t(time)); }

}  // namespace

Meter lock_meter(Transaction& transaction, const std::string& gate, const runtime::Allowance& allowance) {
  // The clock is read outside the locking query, and so after any wait for the lock.
  const auto lock = [&] {
    return transaction.query(fmt::format("SELECT {}, {} FROM (SELECT * FROM weir.meters WHERE gate = $1 FOR UPDATE) m",
                                         meter_columns, clock),
                             gate);
  };
  Rows rows = lock();
  if (rows.empty()) {
    transaction.query("INSERT INTO weir.meters (gate) VALUES ($1) ON CONFLICT DO NOTHING", gate);
    rows = lock();
  }
  const runtime::MeterState state = read_state(rows.at(0));
  Meter meter{allowance, state, instant(rows.at(0).number(after_meter))};
  // A step of the clock is saved at once, or each caller would apply it anew and wait for ever.
  if (meter.now() < state.updated_at) save_meter(transaction, gate, meter);
  return meter;
}

void save_meter(Transaction& transaction, const std::string& gate, const Meter& meter) {
  const runtime::MeterState& state = meter.state();
  std::vector<std::int64_t> slots(state.slots.size());
  std::ranges::transform(state.slots, slots.begin(), stored);
  transaction.query(R"(
    UPDATE weir.meters
    SET slots = $2, counted_at = $3, day_used = $4, month_used = $5, answers = $6, paused_until = $7, spent_until = $8,
        stopped_until = $9, throttles = $10, refusals = $11, reason = $12, daily_quota = $13, monthly_quota = $14,
        last_turn = $15, updated_at = $16
    WHERE gate = $1)",
                    gate, slots, stored(state.counted_at), state.day_used, state.month_used, state.answers,
                    stored(state.paused_until), stored(state.spent_until), stored(state.stopped_until), state.throttles,
                    state.refusals, model::printable(state.reason), meter.allowance().daily_quota,
                    meter.allowance().monthly_quota, stored(state.last_turn), stored(state.updated_at));
}

void lift_holds(Transaction& transaction, const std::string& source) {
  transaction.query(R"(
    UPDATE weir.meters SET paused_until = 0, spent_until = 0, throttles = 0, refusals = 0
    WHERE $1 IN (gate, split_part(gate, ':', 1)))",
                    source);
  lift_stop(transaction, source);
}

void lift_stop(Transaction& transaction, const std::string& source) {
  transaction.query("UPDATE weir.meters SET stopped_until = 0 WHERE $1 IN (gate, split_part(gate, ':', 1))", source);
  transaction.query(R"(
    UPDATE weir.jobs SET due_at = NULL WHERE id IN (
      SELECT id FROM weir.jobs WHERE $1 IN (gate, source) AND due_at IS NOT NULL AND holder IS NULL
      FOR UPDATE SKIP LOCKED))",
                    source);
}

std::string Queue::hold() const {
  const runtime::MeterState& state = meter.state();
  if (meter.stopped() && source().starts_with("alert-")) {
    return fmt::format("stopped, because its webhook does not exist ({}); put a new URL in its [[alerts]] table",
                       state.reason);
  }
  if (meter.stopped()) {
    return fmt::format("stopped, because its key was refused ({}); check sources.{}.api_key and the account's plan",
                       state.reason, source());
  }
  if (meter.paused()) return fmt::format("throttled until {} ({})", shown(state.paused_until), state.reason);
  if (meter.affords(Meter::Spender::daemon)) return {};
  return fmt::format("the quota is spent; paid calls wait until {}{}",
                     shown(meter.affordable_at(Meter::Spender::daemon)),
                     state.spent_until > meter.now() ? " (" + state.reason + ')' : "");
}

std::vector<Queue> read_queues(Transaction& transaction) {
  std::vector<Queue> queues;
  for (const Row& row : transaction.query(fmt::format(R"(
         WITH counts AS (
           SELECT rtrim(gate, ':') AS gate, count(*) AS jobs, count(*) FILTER (WHERE paid AND holder IS NULL) AS paid,
                  count(*) FILTER (WHERE failures > 0) AS failing, max(error) AS error,
                  count(*) FILTER (WHERE paid AND holder IS NULL AND watched) AS paid_polls,
                  count(*) FILTER (WHERE holder IS NULL AND due_at > now() AND failures = 0 AND error IS NOT NULL)
                    AS postponed
           FROM weir.jobs GROUP BY 1),
         gates AS (
           SELECT * FROM weir.meters UNION ALL
           SELECT gate, '{{}}', 0, 0, 0, 0, 0, 0, 0, 0, 0, '', 0, NULL, NULL, 0 FROM (
             SELECT gate FROM counts UNION SELECT gate FROM weir.expired_jobs
             EXCEPT SELECT gate FROM weir.meters) unused)
         SELECT {}, {}, daily_quota, monthly_quota, gate, coalesce(jobs, 0), coalesce(paid, 0), coalesce(failing, 0),
                coalesce(error, ''), coalesce(total, 0), coalesce(paid_polls, 0), coalesce(postponed, 0)
         FROM gates LEFT JOIN counts USING (gate) LEFT JOIN weir.expired_jobs USING (gate) ORDER BY gate)",
                                                      meter_columns, clock))) {
    const auto quota = [&](std::size_t column) {
      return row.is_null(column) ? std::nullopt : std::optional{row.number(column)};
    };
    const Meter meter{{.daily_quota = quota(after_meter + 1), .monthly_quota = quota(after_meter + 2)},
                      read_state(row),
                      instant(row.number(after_meter))};
    const bool can_pay = meter.affords(Meter::Spender::daemon);
    queues.push_back({.gate = row.text(after_meter + 3),
                      .jobs = row.number(after_meter + 4),
                      .deferred = row.number(after_meter + (can_pay ? 10 : 5)),
                      .failing = row.number(after_meter + 6),
                      .last_error = row.text(after_meter + 7),
                      .expired = row.number(after_meter + 8),
                      .deferred_polls = can_pay ? 0 : row.number(after_meter + 9),
                      .meter = meter});
  }
  return queues;
}

}  // namespace weir::store
