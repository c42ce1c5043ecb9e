// Preloaded into a daemon. Its date runs ahead by as many seconds as the file named by WEIR_CLOCK_SHIFT is dated
// after the start of 2020, or behind, if it is dated before.

#include <cstdlib>
#include <ctime>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved ones
extern "C" int clock_gettime(clockid_t clock, timespec* now) noexcept {
  constexpr time_t start_of_2020 = 1'577'836'800;
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  if (clock != CLOCK_REALTIME) return result;
  const char* path = std::getenv("WEIR_CLOCK_SHIFT");  // NOLINT(concurrency-mt-unsafe): never changed
  if (struct stat file{}; path != nullptr && stat(path, &file) == 0) now->tv_sec += file.st_mtime - start_of_2020;
  return result;
}

extern "C" time_t time(time_t* out) noexcept {
  timespec now{};
  if (clock_gettime(CLOCK_REALTIME, &now) != 0) return -1;
  if (out != nullptr) *out = now.tv_sec;
  return now.tv_sec;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
