#include "support/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>

#include "weir/store/child.hpp"

namespace weir::test {
namespace {

double megabytes(pid_t pid, const std::string& field) {
  const std::string status = slurp("/proc/" + std::to_string(pid) + "/status");
  return std::stod(status.substr(status.find(field) + field.size())) * 1024 / 1e6;
}

}  // namespace

Process::Process(std::vector<std::string> command, Launch launch) {
  launch.environment.emplace_back("PATH=/usr/local/bin:/usr/bin:/bin");
  for (const std::string name : {"LSAN_OPTIONS", "TSAN_OPTIONS"}) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes the environment
    if (const char* options = std::getenv(name.c_str())) launch.environment.push_back(name + '=' + options);
  }
  launch.environment.push_back("HOME=" + files_.path().string());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, files_.write("in", launch.input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, files_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, files_.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&pid_, command.front().c_str(), &actions, &attributes,
                                 store::pointers_to(command).data(), store::pointers_to(launch.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error{error, std::generic_category(), "cannot run " + command.front()};
}

Process::~Process() {
  stop(SIGKILL);
  try {
    // A child that is killed, or that is meant to fail, cannot report a sanitizer's finding by its status.
    const std::string log = err();
    const std::size_t report = std::min(log.find("Sanitizer"), log.find("runtime error"));
    if (report != std::string::npos || testing::Test::HasFailure()) {
      constexpr std::size_t shown = 100'000;
      const std::size_t begin = std::min(log.rfind('\n', report) + 1, log.size() - std::min(log.size(), shown));
      ADD_FAILURE() << "a child's log:\n" << log.substr(begin, shown);
    }
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void Process::signal(int number) const {
  if (!status_) kill(-pid_, number);
}

int Process::wait() {
  if (int status = 0; !status_ && waitpid(pid_, &status, 0) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return status_.value_or(-1);
}

int Process::stop(int number) {
  signal(number);
  return wait();
}

bool Process::eventually_logs(const std::string& text) const {
  return eventually([&] { return err().contains(text); });
}

double Process::cpu_seconds() const {
  clockid_t clock = 0;
  timespec time{};
  EXPECT_TRUE(clock_getcpuclockid(pid_, &clock) == 0 && clock_gettime(clock, &time) == 0);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

double Process::peak_megabytes() const { return megabytes(pid_, "VmHWM:"); }

double Process::resident_megabytes() const { return megabytes(pid_, "VmRSS:"); }

std::size_t Process::open_descriptors() const {
  return static_cast<std::size_t>(
      std::ranges::distance(std::filesystem::directory_iterator{"/proc/" + std::to_string(pid_) + "/fd"}));
}

Finished run(std::vector<std::string> command, Launch launch) {
  Process process{std::move(command), std::move(launch)};
  return {.status = process.wait(), .out = process.out(), .err = process.err()};
}

std::string built(const std::string& name) { return WEIR_BINARY_DIR "/" + name; }

}  // namespace weir::test
