#include "weir/store/database.hpp"

#include <deque>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace weir::store {

namespace asio = boost::asio;

class Database::Pool {
 public:
  /// One transaction, as its watchdog sees it.
  struct Call {
    Connection* connection = nullptr;
    bool overdue = false;
    std::exception_ptr error;
  };

  using Use = std::function<void(Call&, Connection&)>;

  Pool(const Endpoint& endpoint, std::size_t size) : threads_{size} {
    for (std::size_t i = 0; i < size; ++i) idle_.push_back(&connections_.emplace_back(endpoint));
  }

  static runtime::Task<> lend(std::shared_ptr<Pool>& pool, Use use, runtime::Duration deadline) {
    const auto call = std::make_shared<Call>();
    asio::steady_timer watchdog{co_await asio::this_coro::executor, deadline};
    watchdog.async_wait([weak = std::weak_ptr{pool}, call](boost::system::error_code cancelled) {
      if (const auto alive = weak.lock(); alive && !cancelled) alive->expire(*call);
    });
    co_await asio::co_spawn(pool->threads_, pool->run(call.get(), &use), asio::use_awaitable);
    if (call->error) std::rethrow_exception(std::exchange(call->error, nullptr));
  }

  void require_alive(const Call& call) {
    const std::scoped_lock lock{mutex_};
    if (shut_down_) throw Unavailable{"shutting down"};
    if (call.overdue) throw TimedOut{"the database did not answer in time"};
  }

  void shut_down() {
    const std::scoped_lock lock{mutex_};
    shut_down_ = true;
    for (Connection& connection : connections_) connection.interrupt();
  }

 private:
  /// The error is handed over whole, so that no thread of the pool still shares it when the caller reads it.
  runtime::Task<> run(Call* call, const Use* use) {
    try {
      lend_here(*call, *use);
    } catch (...) {
      call->error = std::current_exception();
    }
    co_return;
  }

  /// Blocks one of the pool's threads. There is a connection for each of them.
  void lend_here(Call& call, const Use& use) {
    Connection* connection = nullptr;
    {
      const std::scoped_lock lock{mutex_};
      connection = call.connection = idle_.back();
      idle_.pop_back();
    }
    const auto give_back = [&](Connection* used) {
      const std::scoped_lock lock{mutex_};
      call.connection = nullptr;
      idle_.push_back(used);
    };
    const std::unique_ptr<Connection, decltype(give_back)> loan{connection, give_back};
    require_alive(call);
    try {
      use(call, *connection);
    } catch (const Unavailable&) {
      require_alive(call);  // reports an interruption by its cause
      throw;
    }
  }

  void expire(Call& call) {
    const std::scoped_lock lock{mutex_};
    call.overdue = true;
    if (call.connection != nullptr) call.connection->interrupt();
  }

  std::mutex mutex_;
  std::deque<Connection> connections_;
  std::vector<Connection*> idle_;
  bool shut_down_ = false;
  asio::thread_pool threads_;
};

Database::Database(const Endpoint& endpoint, std::size_t connections)
    : pool_{std::make_shared<Pool>(endpoint, connections)} {}

Database::~Database() = default;

runtime::Task<> Database::transact(Work work, runtime::Duration deadline) {
  const auto use = [pool = pool_.get(), work = std::move(work)](Pool::Call& call, Connection& connection) {
    connection.transact([&](Transaction& transaction) {
      pool->require_alive(call);  // an interruption misses a connection that is still opening
      work(transaction);
    });
  };
  return Pool::lend(pool_, use, deadline);
}

runtime::Task<> Database::lend(std::function<void(Connection&)> use, runtime::Duration deadline) {
  return Pool::lend(
      pool_, [use = std::move(use)](Pool::Call& /*call*/, Connection& connection) { use(connection); }, deadline);
}

void Database::shut_down() { pool_->shut_down(); }

}  // namespace weir::store
