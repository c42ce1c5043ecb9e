#include <cerrno>
#include <csignal>
#include <iostream>

#include <sys/resource.h>

#include "weir/app/command_line.hpp"
#include "weir/app/config.hpp"
#include "weir/model/text.hpp"

namespace {

/// Ninety logs may need more connections than the usual 1,024.
void allow_all_descriptors() {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
}

int complain(const std::exception& error, int status) {
  std::cerr << "weir: " << weir::model::printable(error.what()) << '\n';
  return status;
}

}  // namespace

int main(int count, char** arguments) try {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ios::sync_with_stdio(false);
  allow_all_descriptors();
  const int status = weir::app::run_command_line(count, arguments);
  // A reader that has had enough, as head has, is no failure; a full disk is.
  if (!std::cout.flush() && errno != EPIPE) throw std::runtime_error{"cannot write the output"};
  return status;
} catch (const weir::app::UsageError& error) {
  return complain(error, weir::app::usage_status);
} catch (const std::exception& error) {
  return complain(error, EXIT_FAILURE);
}
