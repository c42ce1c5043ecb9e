#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "support/scratch.hpp"

namespace weir::test {

struct Launch {
  std::string input;
  /// "NAME=value". Nothing is inherited but the sanitizers' options.
  std::vector<std::string> environment;
};

/// A child process in a group of its own, killed if it outlives this object.
class Process {
 public:
  explicit Process(std::vector<std::string> command, Launch launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// To the whole group, as a terminal would.
  void signal(int number) const;
  /// The exit status, or minus the signal that ended it.
  int wait();
  int stop(int number = SIGTERM);

  [[nodiscard]] std::string out() const { return slurp(files_.path() / "out"); }
  [[nodiscard]] std::string err() const { return slurp(files_.path() / "err"); }
  [[nodiscard]] bool eventually_logs(const std::string& text) const;
  /// User and system time so far.
  [[nodiscard]] double cpu_seconds() const;
  /// The most that has been resident.
  [[nodiscard]] double peak_megabytes() const;
  [[nodiscard]] double resident_megabytes() const;
  [[nodiscard]] std::size_t open_descriptors() const;
  [[nodiscard]] pid_t pid() const { return pid_; }

 private:
  Scratch files_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

[[nodiscard]] Finished run(std::vector<std::string> command, Launch launch = {});

/// The path of one of this build's programs.
[[nodiscard]] std::string built(const std::string& name);

}  // namespace weir::test
