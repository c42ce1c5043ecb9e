#include "weir/store/file_lock.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weir::store {

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : descriptor_{open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR)} {
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "cannot open " + path.string()};
}

Descriptor::~Descriptor() { close(descriptor_); }

FileLock::FileLock(const std::filesystem::path& path) : file_{path, O_RDWR | O_CREAT} {}

void FileLock::lock() { apply(LOCK_EX); }

void FileLock::lock_shared() { apply(LOCK_SH); }

bool FileLock::try_lock() { return apply(LOCK_EX | LOCK_NB); }

bool FileLock::apply(int operation) {
  while (flock(file_.get(), operation) != 0) {
    if (errno == EWOULDBLOCK) return false;
    if (errno != EINTR) throw std::system_error{errno, std::generic_category(), "cannot lock a file"};
  }
  return true;
}

void make_private_directory(const std::filesystem::path& path) {
  const std::filesystem::path directory = path.has_filename() ? path : path.parent_path();
  std::error_code reported_below;
  std::filesystem::create_directories(directory.parent_path(), reported_below);
  if (mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw std::system_error{errno, std::generic_category(), "cannot create or enter " + directory.string()};
  }
}

}  // namespace weir::store
