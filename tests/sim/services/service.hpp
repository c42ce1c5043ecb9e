#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/net/http.hpp"

namespace weir::sim {

/// The one good key of Shodan and of VirusTotal.
inline constexpr std::string_view api_key = "SimulatedKey0123456789abcdefABCD";

/// A value of 0 means no limit.
struct Limits {
  /// In any sliding `window`. A call that is refused for its pace takes no place in the window.
  std::uint64_t calls = 0;
  std::chrono::milliseconds window{};
  /// Query credits at Shodan, calls elsewhere.
  std::uint64_t quota = 0;
};

/// A value of 0 turns a fault off; `_every` counts the service's requests.
struct Faults {
  std::uint64_t delay_ms = 0;
  /// No reply for four minutes, then 504.
  std::uint64_t hang = 0;
  /// Answers 502 with a page of HTML.
  std::uint64_t fail_every = 0;
  std::uint64_t throttle_every = 0;
  std::uint64_t retry_after_s = 0;
  /// A cycle that starts when the faults are set. While down, the service answers 503 with a page of HTML.
  std::uint64_t up_ms = 0;
  std::uint64_t down_ms = 0;

  /// By its name above. Throws for an unknown one.
  void set(const std::string& name, std::uint64_t value);
};

/// A request, noted on arrival whatever becomes of it.
struct Visit {
  std::chrono::steady_clock::time_point at;
  std::string method;
  /// The path below the base, then the unescaped query in order of name, without the key.
  std::string target;
  std::string body;
  /// 0 while it hangs.
  unsigned status = 0;
  /// It broke the `Limits`, by pace or by quota. `throttle_every` does not set this.
  bool over_limit = false;
};

struct Call {
  const net::ServerRequest& request;
  /// The service's URL, and the path below it, with its leading slash.
  std::string base;
  std::string_view path;
  /// Counts the service's requests, so that volatile fields differ even within a second.
  std::uint64_t number = 0;

  [[nodiscard]] std::string parameter(std::string_view name, std::string_view otherwise = "") const;
  /// What follows `prefix` in the path of a GET.
  [[nodiscard]] std::optional<std::string_view> below(std::string_view prefix) const;
  [[nodiscard]] bool is(std::string_view method, std::string_view whole_path) const {
    return request.method == method && path == whole_path;
  }
};

struct Reply {
  net::Response response;
  std::chrono::milliseconds delay{};
};

/// What all services share: limits, faults, scripts and the record of visits. Safe to use from any thread.
class Service {
 public:
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  virtual ~Service() = default;

  /// Also renews the quota.
  void limit(const Limits& limits);
  void behave(const Faults& faults);
  /// A canned reply to calls that pass the key and limit checks. The newest script that matches wins.
  void script(std::string part_of_target_or_body, net::Response response, std::uint64_t times = UINT64_MAX);
  void clear_scripts();

  [[nodiscard]] Limits limits() const;
  [[nodiscard]] Faults faults() const;
  [[nodiscard]] std::vector<Visit> visits() const;
  [[nodiscard]] std::size_t count(std::string_view part_of_target_or_body = "") const;
  /// The most visits in any span shorter than `window`.
  [[nodiscard]] std::size_t most_within(std::chrono::milliseconds window) const;

  [[nodiscard]] Reply serve(Call call);

 protected:
  explicit Service(const Limits& limits) : limits_{limits} {}

  [[nodiscard]] std::unique_lock<std::mutex> lock() const { return std::unique_lock{mutex_}; }
  /// These two need the lock.
  [[nodiscard]] std::uint64_t quota() const { return limits_.quota; }
  [[nodiscard]] std::uint64_t spent() const { return spent_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Script {
    std::string part;
    net::Response response;
    std::uint64_t times = 0;
  };

  // What each service does in its own way. All are called with the lock held.
  [[nodiscard]] virtual net::Response answer(const Call& call) const = 0;
  [[nodiscard]] virtual net::Response too_fast() const = 0;
  [[nodiscard]] virtual net::Response quota_spent() const { return too_fast(); }
  [[nodiscard]] virtual std::optional<net::Response> refuse_key(const Call& /*call*/) const { return std::nullopt; }
  [[nodiscard]] virtual bool is_paid(const Call& /*call*/) const { return true; }
  /// Each server has a window of its own.
  [[nodiscard]] virtual std::string server_of(const Call& /*call*/) const { return {}; }

  [[nodiscard]] bool admit(const Call& call, Clock::time_point now);
  [[nodiscard]] bool is_down(Clock::time_point now) const;
  [[nodiscard]] net::Response respond(const Call& call, Visit& visit);

  mutable std::mutex mutex_;
  Limits limits_;
  std::uint64_t spent_ = 0;
  std::map<std::string, std::deque<Clock::time_point>> admitted_;
  Faults faults_;
  Clock::time_point cycle_start_;
  std::deque<Script> scripts_;
  std::vector<Visit> visits_;
};

}  // namespace weir::sim
