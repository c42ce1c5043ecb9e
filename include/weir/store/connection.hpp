#pragma once

#include <functional>
#include <memory>
#include <string>

#include "weir/store/sql.hpp"

namespace weir::store {

using Work = std::function<void(Transaction&)>;

/// How to reach the database.
struct Endpoint {
  /// Any libpq connection string. It may hold a password, so it is never shown.
  std::string url;
  /// Optional. Called before each attempt to connect; may block and throw.
  std::function<void()> prepare;
};

/// Throws `std::invalid_argument`, without repeating the text, if it is not a connection string.
void validate_url(const std::string& url);
/// The host and port that a connection string names, which are safe to show.
[[nodiscard]] std::string describe_url(const std::string& url);

/// For a client program, whose arguments other users can see.
struct ClientAccess {
  std::string url;
  std::optional<std::string> password;
};
[[nodiscard]] ClientAccess access_for(const std::string& url);

/// A blocking connection, opened when first needed and again after a failure.
class Connection {
 public:
  explicit Connection(Endpoint endpoint);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Runs `work` in one transaction. Throws `runtime::Rejected` if Postgres refused the data, in which case nothing
  /// was written, and `Unavailable` otherwise, in which case the commit may have landed.
  void transact(const Work& work);

  /// Makes the transaction in progress fail at once, even if the server is frozen. Callable from any thread.
  void interrupt();

 private:
  struct Link;
  std::unique_ptr<Link> link_;
};

}  // namespace weir::store
