#pragma once

#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "weir/runtime/actor.hpp"
#include "weir/runtime/circuit.hpp"
#include "weir/runtime/rejected.hpp"

namespace weir::runtime {

/// One call through a circuit. Leaving the scope without a result, as an exception does, is a failure.
class Call {
 public:
  Call(Circuit& circuit, const Clock& clock) : circuit_{circuit}, clock_{clock}, permit_{circuit.ask(clock.now())} {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { finish(CallResult::failure, "the call ended without a result"); }

  [[nodiscard]] bool admitted() const { return permit_.has_value(); }

  /// Only the first result counts.
  void finish(CallResult result, std::string_view error = {}) {
    if (permit_) circuit_.record(*permit_, result, clock_.now(), error);
    permit_.reset();
  }

 private:
  Circuit& circuit_;
  const Clock& clock_;
  std::optional<Breaker::Permit> permit_;
};

enum class Origin : std::uint8_t { primary, fallback };

template <class T>
struct Answer {
  T value;
  Origin origin = Origin::primary;
  /// Why the fallback answered.
  std::string error;
};

/// What `run` throws when the circuit refuses.
class CircuitOpen : public std::runtime_error {
 public:
  explicit CircuitOpen(const Circuit& circuit) : std::runtime_error{"the circuit " + circuit.name() + " is open"} {}
};

/// Awaits `primary()` if the circuit allows it. An exception goes on to the caller, and is a failure unless it is
/// `Rejected`: a source that refuses one record has answered.
template <class Primary, class T = std::invoke_result_t<Primary>::value_type>
Task<T> run(Circuit& circuit, const Clock& clock, Primary primary) {
  Call call{circuit, clock};
  if (!call.admitted()) throw CircuitOpen{circuit};
  try {
    if constexpr (std::is_void_v<T>) {
      co_await primary();
      call.finish(CallResult::success);
    } else {
      T value = co_await primary();
      call.finish(CallResult::success);
      co_return value;
    }
  } catch (const Rejected&) {
    call.finish(CallResult::success);
    throw;
  } catch (...) {
    call.finish(CallResult::failure, describe(std::current_exception()));
    throw;
  }
}

/// As above, but awaits `fallback()` if the call fails or is refused. What the fallback does counts for nothing.
template <class Primary, class Fallback, class T = std::invoke_result_t<Primary>::value_type>
Task<Answer<T>> run(Circuit& circuit, const Clock& clock, Primary primary, Fallback fallback) {
  std::string error;
  try {
    co_return Answer<T>{.value = co_await run(circuit, clock, std::move(primary))};
  } catch (...) {
    error = describe(std::current_exception());
  }
  co_return Answer<T>{.value = co_await fallback(), .origin = Origin::fallback, .error = std::move(error)};
}

}  // namespace weir::runtime
