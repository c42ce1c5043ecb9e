#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "weir/store/connection.hpp"
#include "weir/store/file_lock.hpp"

namespace weir::store {

/// One process's use of the Postgres server under a state directory. The server listens only on a Unix socket in a
/// directory that no other user can enter. The first user to connect starts it, and the last to leave stops it.
class PrivateServer {
 public:
  /// `for_archive` gives the server more memory and a longer write-ahead log, if this process is the one to start it.
  explicit PrivateServer(const std::filesystem::path& state_dir, bool for_archive = false);
  PrivateServer(const PrivateServer&) = delete;
  PrivateServer& operator=(const PrivateServer&) = delete;
  ~PrivateServer();

  /// Valid while this object lives. Connecting starts the server if it is not running, and creates it if need be.
  [[nodiscard]] Endpoint endpoint();

  /// Makes every wait for the server end soon, in failure. Callable from any thread.
  void give_up() { given_up_ = true; }

  /// Where one of Postgres's programs is, in the version that this server's data needs.
  [[nodiscard]] std::filesystem::path program(const std::string& name) const;

 private:
  void ensure_running();
  void create();
  /// Runs one of Postgres's programs as the server's user, and returns whether it succeeded.
  [[nodiscard]] bool run(const std::string& name, std::vector<std::string> arguments) const;
  [[nodiscard]] std::string failure(const std::string& what) const;

  std::filesystem::path root_;
  std::filesystem::path home_;
  FileLock users_;
  /// Every path into `home_` goes through this, since the real one may be too long for a socket, or closed to the
  /// server's user.
  Descriptor handle_;
  std::string url_;
  bool for_archive_;
  std::atomic<bool> given_up_ = false;
};

}  // namespace weir::store
