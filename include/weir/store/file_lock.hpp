#pragma once

#include <filesystem>

namespace weir::store {

/// An open file that no child process inherits.
class Descriptor {
 public:
  /// Takes the flags of open(2). Throws `std::system_error`.
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

/// A lock between processes. The kernel releases it with its holder, however that ends.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);

  void lock();
  void lock_shared();
  /// A shared lock that was held is gone afterwards either way.
  [[nodiscard]] bool try_lock();

 private:
  bool apply(int operation);

  Descriptor file_;
};

/// Creates the directory if it is missing, for its owner alone.
void make_private_directory(const std::filesystem::path& path);

}  // namespace weir::store
