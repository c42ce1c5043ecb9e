// with-shared-cluster COMMAND [ARGUMENT]...
// Runs the command with a temporary Postgres cluster, which is removed when the command exits.

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include <spawn.h>
#include <unistd.h>

#include "support/scratch.hpp"
#include "support/shared_cluster.hpp"
#include "weir/store/child.hpp"
#include "weir/store/private_server.hpp"

namespace weir::test {
namespace {

/// Creates the cluster and stops it again, since max_connections takes effect only at a start.
void create_cluster(const std::filesystem::path& directory) {
  store::PrivateServer server{directory};
  const store::Endpoint endpoint = server.endpoint();
  endpoint.prepare();
  for (const std::string setting : {"fsync = off", "max_connections = 1000"}) {
    execute_autocommit(endpoint.url, "ALTER SYSTEM SET " + setting);
  }
  create_template_database(endpoint.url);
}

/// Positive while the command runs.
volatile std::sig_atomic_t child_pid = 0;

extern "C" void forward_signal(int signal_number) {
  if (child_pid > 0) kill(child_pid, signal_number);
}

bool run_with_cluster(char* const* command) {
  // This process must survive these signals, to stop the server once the command has exited.
  for (const int signal_number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM})
    std::ignore = std::signal(signal_number, forward_signal);

  const Scratch directory;
  create_cluster(directory.path());
  store::PrivateServer server{directory.path()};
  const store::Endpoint endpoint = server.endpoint();
  endpoint.prepare();
  setenv(cluster_url_variable, endpoint.url.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is only one thread

  pid_t child = 0;
  const int error = posix_spawnp(&child, *command, nullptr, nullptr, command, environ);
  if (error != 0) throw std::system_error{error, std::generic_category(), std::string{"cannot run "} + *command};
  child_pid = child;
  const bool has_succeeded = store::succeeded(child);
  child_pid = 0;
  return has_succeeded;
}

}  // namespace
}  // namespace weir::test

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument{"COMMAND is required"};
    return weir::test::run_with_cluster(argv + 1) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << "with-shared-cluster: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
