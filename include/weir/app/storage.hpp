#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "weir/app/config.hpp"
#include "weir/store/private_server.hpp"
#include "weir/store/reports.hpp"

namespace weir::app {

/// The configured database: an external one, or this process's use of the private server.
class Storage {
 public:
  explicit Storage(const Config& config);

  [[nodiscard]] const store::Endpoint& endpoint() const { return endpoint_; }
  /// Null for an external database.
  [[nodiscard]] store::PrivateServer* private_server() const { return server_.get(); }

  /// For commands: a blocking connection, on which the database has been migrated.
  store::Connection& connection();
  /// Runs `read` in one transaction on that connection.
  [[nodiscard]] store::Report report(const std::function<store::Report(store::Transaction&)>& read);

 private:
  std::unique_ptr<store::PrivateServer> server_;
  store::Endpoint endpoint_;
  std::optional<store::Connection> connection_;
};

}  // namespace weir::app
