#include "weir/store/private_server.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "weir/model/text.hpp"
#include "weir/store/child.hpp"

namespace weir::store {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// The server's programs get the home directory as this descriptor, and know it by no other path.
constexpr int home_descriptor = 3;
const char* const home_for_server = "/proc/self/fd/3";
const char* const data_for_server = "/proc/self/fd/3/data";
const char* const log_name = "server.log";

const char* const server_settings = R"(
listen_addresses = ''
unix_socket_directories = '/proc/self/fd/3'
unix_socket_permissions = 0700
jit = off
log_checkpoints = off
log_min_error_statement = panic
max_wal_size = 4GB
)";

/// The machine's, or less if this process's control group or one above it has a limit.
std::uint64_t usable_memory() {
  auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    const bool is_v1 = line.contains(":memory:");
    if (!is_v1 && !line.starts_with("0::")) continue;
    fs::path group = is_v1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (const fs::path& step : fs::path{line.substr(line.find('/'))}) {
      group /= step.relative_path();
      std::ifstream file{group / (is_v1 ? "memory.limit_in_bytes" : "memory.max")};
      if (std::uint64_t limit = 0; file >> limit) memory = std::min(memory, limit);
    }
  }
  return memory;
}

/// Each archived certificate is written to several indexes at random places. That is quick only while those are in the
/// server's own memory, and checkpoints, after which each page is logged whole, are rare.
/// The write-ahead log gets at most 5% of the disk of `directory`.
std::string archive_options(const fs::path& directory) {
  return fmt::format("-c shared_buffers={}kB -c max_wal_size={}MB -c checkpoint_timeout=15min",
                     usable_memory() / 4 / 1024,
                     std::clamp<std::uintmax_t>((fs::space(directory).capacity / 20) >> 20U, 32, 16'384));
}

fs::path make_root(const fs::path& state_dir) {
  make_private_directory(state_dir);
  make_private_directory(state_dir / "postgres");
  return state_dir / "postgres";
}

/// Postgres refuses to run as root, so root hands the directory to the account that Postgres's package made.
fs::path make_home(const fs::path& root) {
  fs::path home = root / "server";
  make_private_directory(home);
  struct stat status{};
  if (geteuid() != 0 || lstat(home.c_str(), &status) != 0 || status.st_uid != 0) return home;
  passwd account{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  if (getpwnam_r("postgres", &account, storage.data(), storage.size(), &found) != 0 || found == nullptr) {
    throw Unavailable{"as root, the private server needs the postgres account; install Postgres or set database.url"};
  }
  if (lchown(home.c_str(), account.pw_uid, account.pw_gid) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot hand over " + home.string()};
  }
  return home;
}

/// Runs between fork and exec, where only system calls are safe.
[[noreturn]] void become(char* const* arguments, int home, const struct stat& owner) {
  sigset_t none{};
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  setsid();  // so that Ctrl-C reaches only weir, which still needs the server to drain
  const bool as_owner =
      geteuid() != 0 || (setgroups(0, nullptr) == 0 && setgid(owner.st_gid) == 0 && setuid(owner.st_uid) == 0);
  if (as_owner && dup2(home, home_descriptor) >= 0 && fcntl(home_descriptor, F_SETFD, 0) == 0 && chdir("/") == 0) {
    const int log = openat(home_descriptor, log_name, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
    const int nothing = open("/dev/null", O_RDONLY);
    if (log < 0 || nothing < 0) _exit(EXIT_FAILURE);
    dup2(nothing, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    closefrom(home_descriptor + 1);
    const std::array<char*, 1> no_environment{};  // weir's own may hold secrets
    execve(*arguments, arguments, no_environment.data());
  }
  _exit(EXIT_FAILURE);
}

}  // namespace

PrivateServer::PrivateServer(const fs::path& state_dir, bool for_archive)
    : root_{make_root(state_dir)},
      home_{make_home(root_)},
      users_{root_ / "users.lock"},
      handle_{home_, O_RDONLY | O_DIRECTORY},
      url_{fmt::format("host=/proc/{}/fd/{} hostaddr='' port=5432 user=weir dbname=postgres", getpid(), handle_.get())},
      for_archive_{for_archive} {
  users_.lock_shared();
}

PrivateServer::~PrivateServer() {
  try {
    FileLock control{root_ / "control.lock"};
    control.lock();
    if (users_.try_lock() && fs::exists(home_ / "data/postmaster.pid")) {
      std::ignore = run("pg_ctl", {"stop", "--silent", "--mode=fast", "--timeout=5", "-D", data_for_server});
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a server left running is found by its next user
  }
}

Endpoint PrivateServer::endpoint() {
  return {.url = url_, .prepare = [this] { ensure_running(); }};
}

void PrivateServer::ensure_running() {
  const auto ping = [this] {
    if (given_up_) throw Unavailable{"shutting down"};
    return PQping((url_ + " connect_timeout=2").c_str());
  };
  if (ping() == PQPING_OK) return;
  FileLock control{root_ / "control.lock"};
  control.lock();
  if (!fs::exists(home_ / "data")) create();
  // A server that is starting or stopping, or that a killed user was about to start, needs a moment.
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  int starts_left = 5;
  for (PGPing state = ping(); state != PQPING_OK; state = ping()) {
    const bool absent = state != PQPING_REJECT;
    if ((absent && starts_left-- == 0) || std::chrono::steady_clock::now() > deadline) {
      throw Unavailable{failure("the private Postgres server did not start")};
    }
    const std::string options = for_archive_ ? archive_options(home_) : "";
    if (absent && run("pg_ctl", {"start", "--silent", "--timeout=30", "-D", data_for_server, "-o", options})) continue;
    std::this_thread::sleep_for(200ms);
  }
}

void PrivateServer::create() {
  // Built aside and renamed, so that a kill never leaves half a cluster in place.
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{home_}) {
    if (entry.path().stem() == "draft") fs::remove_all(entry, ignored);
  }
  const std::string draft = fmt::format("draft.{}", getpid());
  if (!run("initdb", {"--username=weir", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--no-locale",
                      "-D", fmt::format("{}/{}", home_for_server, draft)})) {
    throw Unavailable{failure("cannot create the private Postgres server")};
  }
  std::ofstream settings{home_ / draft / "postgresql.conf", std::ios::app};
  if (!(settings << server_settings << std::flush)) throw Unavailable{"cannot write the private server's settings"};
  fs::rename(home_ / draft, home_ / "data");
}

fs::path PrivateServer::program(const std::string& name) const {
  const fs::path installed = "/usr/lib/postgresql";
  std::uint64_t version = 0;
  std::ifstream{home_ / "data/PG_VERSION"} >> version;
  if (std::error_code none_installed; version == 0) {
    for (const auto& entry : fs::directory_iterator{installed, none_installed}) {
      if (!fs::exists(entry.path() / "bin/initdb")) continue;
      version = std::max(version, model::parse_unsigned(entry.path().filename().string()).value_or(0));
    }
  }
  fs::path path = installed / std::to_string(version) / "bin" / name;
  if (fs::exists(path)) return path;
  throw Unavailable{fmt::format("the private server needs the package postgresql{}; install it, or set database.url",
                                version == 0 ? "" : fmt::format("-{}", version))};
}

bool PrivateServer::run(const std::string& name, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), program(name));
  const std::vector<char*> pointers = pointers_to(arguments);
  struct stat owner{};
  const pid_t child = fstat(handle_.get(), &owner) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error{errno, std::generic_category(), "cannot run " + name};
  if (child == 0) become(pointers.data(), handle_.get(), owner);
  return succeeded(child);
}

std::string PrivateServer::failure(const std::string& what) const {
  std::ifstream log{home_ / log_name};
  std::string cause;
  for (std::string line; std::getline(log, line);) {
    if (line.contains("FATAL:") || line.contains("error:")) cause = line;
  }
  return fmt::format("{}: {} (see {})", what, model::printable(cause), (home_ / log_name).string());
}

}  // namespace weir::store
