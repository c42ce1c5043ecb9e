#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "weir/runtime/signal.hpp"
#include "weir/store/connection.hpp"

namespace weir::store {

/// Runs transactions on threads of its own, one connection each, so that no strand ever waits for Postgres.
class Database {
 public:
  /// Longer than the server's own statement timeout: this one is for a server that has stopped answering.
  static constexpr std::chrono::seconds default_deadline{40};

  Database(const Endpoint& endpoint, std::size_t connections);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// As `Connection::transact`, from a strand. It returns only once `work` is over, so `work` may use references.
  [[nodiscard]] runtime::Task<> transact(Work work, runtime::Duration deadline = default_deadline);

  /// Lends a connection to `use`, for work that takes several transactions. The deadline cuts the one in progress.
  [[nodiscard]] runtime::Task<> lend(std::function<void(Connection&)> use, runtime::Duration deadline);

  /// Fails every transaction, now and from now on. Callable from any thread.
  void shut_down();

 private:
  class Pool;

  std::shared_ptr<Pool> pool_;
};

}  // namespace weir::store
