#include "support/scratch.hpp"

#include <cstdlib>
#include <thread>

#include "weir/model/text.hpp"

namespace weir::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "weir-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error{"cannot make a temporary directory"};
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view content) const {
  model::replace_file(path_ / name, content);
  return path_ / name;
}

std::string slurp(const fs::path& path) { return model::read_file(path, SIZE_MAX); }

bool eventually(const std::function<bool()>& condition, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return true;
}

fs::path recordings() { return "../shared/data"; }

}  // namespace weir::test
