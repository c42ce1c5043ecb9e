#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include <sys/types.h>

#include "support/shared_cluster.hpp"
#include "weir/store/private_server.hpp"

namespace weir::test {

enum class ServerMode : std::uint8_t {
  /// A database in the test run's cluster. Outside `with-shared-cluster`, the same as `dedicated`.
  shared,
  /// A server of the test's own, which it may crash or suspend, and which weir uses as its private server.
  dedicated,
};

/// A real, migrated Postgres database.
class Postgres {
 public:
  /// A dedicated server is created under `state_dir`.
  explicit Postgres(const std::filesystem::path& state_dir, ServerMode mode = ServerMode::shared);

  [[nodiscard]] bool is_shared() const { return clone_.has_value(); }

  /// For using it as an external database.
  [[nodiscard]] const std::string& url() const { return endpoint_.url; }
  [[nodiscard]] const store::Endpoint& endpoint() const { return endpoint_; }

  void transact(const store::Work& work) { connection_.transact(work); }
  /// The first column of each row.
  std::set<std::string> column(const std::string& sql);
  std::int64_t number(const std::string& sql);
  void execute(const std::string& sql) { column(sql); }

  /// Ends the server as a crash would. The next query here starts it again.
  void crash();
  /// Sends a signal to each of the server's processes.
  void signal(int number) const;

 private:
  /// Throws `std::logic_error` unless the server is dedicated.
  [[nodiscard]] pid_t read_server_pid() const;

  std::filesystem::path pid_file_;
  std::optional<ClonedDatabase> clone_;
  std::optional<store::PrivateServer> server_;
  store::Endpoint endpoint_;
  store::Connection connection_;
};

}  // namespace weir::test
