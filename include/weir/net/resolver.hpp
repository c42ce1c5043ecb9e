#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace weir::net {

/// Looks up host names on threads of its own, one for each name, because a look-up cannot be interrupted: one that
/// hangs must delay neither other names nor the exit. Answers are kept for a minute.
class Resolver {
 public:
  struct Answer {
    std::vector<std::string> addresses;
    std::string error;
  };
  using Lookup = std::function<Answer(const std::string& host)>;
  /// Runs under the resolver's lock, on any thread.
  using Waiter = std::function<void(const Answer&)>;

  [[nodiscard]] static Answer system_lookup(const std::string& host);

  explicit Resolver(Lookup lookup = system_lookup);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  /// No waiter is called after this.
  ~Resolver();

  /// Calls the waiter, unless its owner has dropped it by then.
  void resolve(const std::string& host, std::weak_ptr<Waiter> waiter);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace weir::net
