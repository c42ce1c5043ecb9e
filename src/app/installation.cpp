#include "weir/app/installation.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <system_error>

#include <boost/asio/ip/host_name.hpp>
#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <systemd/sd-id128.h>
#include <unistd.h>

#include "weir/model/bytes.hpp"
#include "weir/model/text.hpp"
#include "weir/store/file_lock.hpp"

namespace weir::app {

std::string read_or_create(const std::filesystem::path& file, std::string (*make)()) {
  store::make_private_directory(file.parent_path());
  store::FileLock lock{file.parent_path() / "installation.lock"};
  lock.lock();
  std::string line = std::filesystem::exists(file) ? model::printable(model::trim(model::read_file(file, 1000))) : "";
  if (!line.empty()) return line;
  line = make();
  // The directory may be one that others can enter, so the file is closed to them before it has any content.
  const std::filesystem::path draft = file.string() + ".new";
  model::replace_file(draft, "");
  std::filesystem::permissions(draft, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  model::replace_file(file, line + '\n');
  return line;
}

void become_owner_of(const std::filesystem::path& state_dir) {
  struct stat owner{};
  // A directory that someone else made may hold what root has put there.
  const bool is_known = std::ranges::any_of(std::array{"installation", "postgres", "."}, [&](const char* name) {
    return lstat((state_dir / name).c_str(), &owner) == 0;
  });
  if (geteuid() != 0 || !is_known || owner.st_uid == 0) return;
  // Postgres's programs reach the private server through this process's descriptors, which a change of user hides.
  if (setgroups(0, nullptr) != 0 || setgid(owner.st_gid) != 0 || setuid(owner.st_uid) != 0 ||
      prctl(PR_SET_DUMPABLE, 1) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot become the owner of " + state_dir.string()};
  }
  // libpq looks there for a client certificate, and goes without TLS if it may not look.
  setenv("HOME", state_dir.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no thread has started yet
}

std::string random_hex(std::size_t bytes) {
  std::string random(bytes, '\0');
  if (getentropy(random.data(), random.size()) != 0)
    throw std::system_error{errno, std::generic_category(), "getentropy"};
  return model::to_hex(random);
}

std::string installation_id(const std::filesystem::path& state_dir) {
  return read_or_create(state_dir / "installation", [] { return random_hex(16); });
}

std::string get_file_identity(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) throw std::system_error{errno, std::generic_category(), file.string()};
  sd_id128_t boot_id{};
  // It fails where /proc is restricted, and the host name then has to tell machines apart.
  const bool has_boot_id = sd_id128_get_boot(&boot_id) >= 0;
  return fmt::format("{} {} {}", has_boot_id ? fmt::format("{:02x}", fmt::join(boot_id.bytes, "")) : host_name(),
                     status.st_dev, status.st_ino);
}

std::optional<std::string> from_environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): only set before any thread starts
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>{value};
}

std::string host_name() { return boost::asio::ip::host_name(); }

std::string user_name() {
  if (const auto name = from_environment("SUDO_USER")) return model::printable(*name, 200);
  const passwd* user = getpwuid(getuid());  // NOLINT(concurrency-mt-unsafe): commands call it before any thread starts
  return user != nullptr ? model::printable(user->pw_name) : fmt::format("uid {}", getuid());
}

}  // namespace weir::app
