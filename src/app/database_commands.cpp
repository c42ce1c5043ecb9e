#include <csignal>
#include <iostream>
#include <system_error>

#include <spawn.h>
#include <unistd.h>

#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/store/child.hpp"
#include "weir/store/restoration.hpp"

namespace weir::app {
namespace {

/// Runs one of Postgres's client programs on the database, and returns whether it succeeded.
bool run_client(const Storage& storage, const std::string& name, std::vector<std::string> arguments) {
  const store::ClientAccess access = store::access_for(storage.endpoint().url);
  const store::PrivateServer* server = storage.private_server();
  arguments.insert(arguments.begin(),
                   {server != nullptr ? server->program(name).string() : name, "--dbname", access.url});
  std::vector<std::string> environment;
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    if (!access.password || !std::string_view{*variable}.starts_with("PGPASSWORD="))
      environment.emplace_back(*variable);
  }
  if (access.password) environment.push_back("PGPASSWORD=" + *access.password);

  // Ctrl-C is for the client. This process stays, to stop the server afterwards.
  std::ignore = std::signal(SIGINT, [](int /*number*/) {});
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0].c_str(), nullptr, nullptr, store::pointers_to(arguments).data(),
                                 store::pointers_to(environment).data());
  if (error != 0) throw std::system_error{error, std::generic_category(), "cannot run " + name};
  return store::succeeded(child);
}

}  // namespace

int open_psql(const Config& config, std::vector<std::string> arguments) {
  Storage storage{config};
  storage.connection();
  return run_client(storage, "psql", std::move(arguments)) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int back_up(const Config& config) {
  if (isatty(STDOUT_FILENO) == 1) throw UsageError{"send the backup to a file: weir backup > weir.dump"};
  const Storage storage{config};
  // It does not migrate, so that a backup from before an upgrade suits the version before.
  store::Connection{storage.endpoint()}.transact([](store::Transaction& /*starts the private server*/) {});
  if (run_client(storage, "pg_dump", {"--format=custom", "--schema=weir", "--no-owner", "--no-privileges"}))
    return EXIT_SUCCESS;
  throw std::runtime_error{"the backup failed, and what was written of it cannot be used"};
}

int restore(const Config& config) {
  if (isatty(STDIN_FILENO) == 1) throw UsageError{"give it the backup: weir restore < weir.dump"};
  const Storage storage{config};
  store::Connection connection{storage.endpoint()};
  connection.transact(store::clear_for_restore);
  if (!run_client(storage, "pg_restore", {"--single-transaction", "--no-owner", "--no-privileges"})) {
    throw std::runtime_error{"nothing was restored"};
  }
  connection.transact(store::resume_after_restore);
  std::cerr << "weir: restored; a daemon will go on from where the backup was made\n";
  return EXIT_SUCCESS;
}

}  // namespace weir::app
