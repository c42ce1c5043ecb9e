#include "weir/lanes/lookup.hpp"

#include <algorithm>
#include <thread>

#include <fmt/chrono.h>

#include "weir/lanes/recording.hpp"
#include "weir/lanes/service_client.hpp"
#include "weir/model/json.hpp"
#include "weir/model/output.hpp"
#include "weir/runtime/call.hpp"
#include "weir/sources/services.hpp"
#include "weir/store/answers.hpp"
#include "weir/store/breakers.hpp"
#include "weir/store/meters.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using model::Reply;
using runtime::Meter;
using store::Transaction;

constexpr auto longest_wait_when_throttled = 3s;

/// The service cannot answer now, so a fallback may.
class NoAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A stand-in may answer, but an old answer would hide the fault.
class BadKey : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Lookup {
 public:
  Lookup(const LookupEnvironment& environment, const sources::Service& service)
      : environment_{environment}, connection_{*environment.connection}, service_{service} {}

  LookupResult ask(model::Job job) {
    if (!job.needs_route) return call(job, service_.name());
    job.cursor = service_.route({job.question}, read_directory()).at(0);
    if (job.cursor.empty()) throw NoAnswer{"no server is listed for it"};
    return call(job, gate_at(service_, job.cursor));
  }

  /// From what is stored or at hand. It writes nothing.
  std::optional<LookupResult> recall(const model::Question& question) {
    std::optional<LookupResult> result;
    connection_.transact([&](Transaction& transaction) {
      std::optional<std::chrono::seconds> oldest;
      const auto earlier = [&] {
        std::vector<std::string> summaries;
        for (store::StoredAnswer& answer : store::read_similar_answers(transaction, question)) {
          summaries.push_back(std::move(answer.summary));
          oldest = answer.age;
        }
        return summaries;
      };
      std::optional<std::string> local = service_.answer_locally(question, earlier);
      std::optional<store::StoredAnswer> stored = store::read_answer(transaction, question);
      if (local && !(stored && model::deserialize_json(*local).front().empty())) {
        result = {.summary = std::move(*local), .origin = "local", .age = oldest};
      } else if (stored) {
        result = {
            .summary = std::move(stored->summary), .caveat = stored->caveat, .origin = "stored", .age = stored->age};
      }
    });
    return result;
  }

 private:
  std::string read_directory() {
    const std::optional<model::Job> directory = service_.directory();
    if (!directory) return {};
    const std::optional<LookupResult> known = recall(directory->question);
    try {
      return known && known->age < directory->fresh_for ? known->summary : call(*directory, service_.name()).summary;
    } catch (const NoAnswer&) {
      if (!known) throw;
      return known->summary;
    }
  }

  LookupResult call(const model::Job& job, const std::string& gate) {
    const Meter::Booking booking = await_turn(job, gate);
    Attempt attempt = call_and_wait(*environment_.network, service_, job, environment_.stop);
    const sources::Verdict& verdict = attempt.verdict;
    connection_.transact([&](Transaction& transaction) {
      tell_breaker(transaction, gate, verdict);
      Meter meter = store::lock_meter(transaction, gate, service_.profile.allowance);
      // This process may have another key than the daemon has.
      if (to_reply(verdict) != Reply::bad_credentials) settle(meter, booking, verdict);
      store::save_meter(transaction, gate, meter);
    });
    if (to_reply(verdict) == Reply::bad_input)
      throw std::runtime_error{fmt::format("{} refused the query: {}", service_.name(), get_error_text(verdict))};
    if (to_reply(verdict) == Reply::bad_credentials) {
      throw BadKey{fmt::format("{0} refused the key ({1}); check sources.{0}.api_key and the account's plan",
                               service_.name(), get_error_text(verdict))};
    }
    if (!verdict) throw NoAnswer{get_error_text(verdict)};
    return keep({.held = {.job = job}, .response = std::move(attempt.response)});
  }

  LookupResult keep(Fetched fetched) {
    try {
      fetched.seen = service_.read(fetched.held.job, fetched.response);
    } catch (const model::Malformed& error) {
      connection_.transact([&](Transaction& transaction) {
        record_failure(transaction, fetched, {.stage = "decode", .error = error.what()});
      });
      throw NoAnswer{fmt::format("{}; see weir dlq list", error.what())};
    }
    connection_.transact([&](Transaction& transaction) {
      record_answers(transaction, service_, sources::enricher_of(*environment_.services),
                     std::array{&std::as_const(fetched)});
    });
    const model::Observation& seen = fetched.seen;
    return {.summary = seen.summary,
            .caveat = seen.caveat.empty() && seen.next ? "this is the first page only" : seen.caveat};
  }

  Meter::Booking await_turn(const model::Job& job, const std::string& gate) {
    Meter::Booking booking;
    runtime::TimePoint send_at;
    connection_.transact([&](Transaction& transaction) {
      runtime::Circuit circuit{gate, breaker_policy(service_)};
      inherit(transaction, circuit);
      if (!circuit.ask(clock_.now())) throw NoAnswer{why_refused(circuit.status())};
      Meter meter = store::lock_meter(transaction, gate, service_.profile.allowance);
      const runtime::TimePoint read_at = clock_.now();
      const auto in = [&](runtime::Instant time) {
        return std::chrono::ceil<std::chrono::seconds>(time - meter.now());
      };
      if (job.paid && !meter.affords(Meter::Spender::person)) {
        throw NoAnswer{fmt::format("the quota is spent until {}", model::iso_time(std::chrono::system_clock::to_time_t(
                                                                      meter.affordable_at(Meter::Spender::person))))};
      }
      if (in(meter.state().paused_until) > longest_wait_when_throttled ||
          in(meter.next_turn()) > environment_.longest_wait) {
        throw NoAnswer{fmt::format("it is {} for another {}", meter.paused() ? "throttled" : "at its rate ceiling",
                                   in(meter.next_turn()))};
      }
      booking = meter.book(job.paid);
      send_at = read_at + (booking.at - meter.now());
      store::save_meter(transaction, gate, meter);
    });
    if (const auto wait = std::chrono::ceil<std::chrono::seconds>(send_at - clock_.now()); wait > 2s) {
      environment_.note(fmt::format("waiting {} for a turn under the rate ceiling", wait));
    }
    std::this_thread::sleep_until(send_at);
    return booking;
  }

  [[nodiscard]] std::string why_refused(const runtime::CircuitStatus& status) const {
    if (status.breaker.disabled) return "its breaker is disabled";
    return fmt::format("its breaker is open for another {} ({})",
                       std::chrono::ceil<std::chrono::seconds>(status.next_probe_in(clock_.now()).value_or(0s)),
                       status.last_error);
  }

  /// Returns the last reset that the circuit reflects.
  std::int64_t inherit(Transaction& transaction, runtime::Circuit& circuit) const {
    std::int64_t last_reset = 0;
    for (store::StoredBreaker& stored :
         store::read_own_breakers(transaction, environment_.installation, clock_.now())) {
      if (stored.source != circuit.name()) continue;
      circuit.restore(std::move(stored.status), clock_.now());
      last_reset = stored.last_reset;
    }
    store::BreakerOrders{transaction}.apply(circuit, last_reset, clock_.now());
    return last_reset;
  }

  /// The breaker is read afresh, since the daemon or another look-up may have moved it during the call.
  void tell_breaker(Transaction& transaction, const std::string& gate, const sources::Verdict& verdict) const {
    runtime::BreakerPolicy policy = breaker_policy(service_);
    policy.inject_percent = 0;
    runtime::Circuit circuit{gate, policy};
    const std::int64_t last_reset = inherit(transaction, circuit);
    const runtime::CircuitStatus before = circuit.status();
    runtime::Call call{circuit, clock_};
    if (!call.admitted()) return;
    call.finish(result_of(to_reply(verdict)), get_error_text(verdict));
    if (circuit.status() == before) return;
    store::write_breakers(transaction, environment_.installation, environment_.host,
                          {{.source = gate, .status = circuit.status(), .last_reset = last_reset}}, clock_.now());
    store::offer_breaker(transaction, environment_.installation, gate);
  }

  const LookupEnvironment& environment_;
  store::Connection& connection_;
  const sources::Service& service_;
  runtime::SteadyClock clock_;
};

std::optional<LookupResult> ask_stand_in(const LookupEnvironment& environment, const model::Question& question) {
  for (const auto& service : *environment.services) {
    const sources::Profile& profile = service->profile;
    if (profile.stands_in_for != question.source || !std::ranges::contains(profile.kinds, question.kind)) continue;
    try {
      LookupResult result = Lookup{environment, *service}.ask(service->interpret(question.subject, question.kind));
      result.origin = profile.name;
      return result;
    } catch (const NoAnswer& error) {
      environment.note(fmt::format("{} did not answer either: {}", profile.name, error.what()));
    }
  }
  return std::nullopt;
}

}  // namespace

LookupResult look_up(const LookupEnvironment& environment, const sources::Service& service, const model::Job& job) {
  Lookup lookup{environment, service};
  try {
    return lookup.ask(job);
  } catch (const BadKey& error) {
    std::optional<LookupResult> result = ask_stand_in(environment, job.question);
    if (!result) throw;
    result->error = error.what();
    return std::move(*result);
  } catch (const NoAnswer& error) {
    std::optional<LookupResult> result = ask_stand_in(environment, job.question);
    if (!result) result = lookup.recall(job.question);
    if (!result)
      throw std::runtime_error{
          fmt::format("{} did not answer: {}; and no earlier answer is stored", service.name(), error.what())};
    result->error = error.what();
    return std::move(*result);
  }
}

}  // namespace weir::lanes
