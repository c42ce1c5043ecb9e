#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "weir/model/text.hpp"

namespace {

namespace fuzz = weir::fuzz;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing changes the environment
  return value == nullptr ? "" : value;
}

/// One binary serves every target, since each link is slow.
const fuzz::Target& chosen_target() {
  static const auto* const target =
      std::ranges::find(fuzz::targets, environment("WEIR_FUZZ_TARGET"), &fuzz::Target::name);
  fuzz::require(target != fuzz::targets.end(), "WEIR_FUZZ_TARGET names a target in tests/fuzz/targets.hpp");
  return *target;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const fuzz::Target& target = chosen_target();
  const std::filesystem::path directory = environment("WEIR_FUZZ_SEEDS");
  if (directory.empty()) return 0;
  std::filesystem::create_directories(directory);
  std::size_t number = 0;
  for (const std::string& seed : target.seeds())
    weir::model::replace_file(directory / ("seed-" + std::to_string(number++)), seed);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target().run({reinterpret_cast<const char*>(data), size});
  return 0;
}
