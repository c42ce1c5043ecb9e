#include "config_table.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "weir/app/config.hpp"
#include "weir/app/installation.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/units.hpp"

namespace weir::app {
namespace {

constexpr std::size_t max_secret_size = 64'000;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0UZ);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// Turns what `action` throws into an error at `place`.
void attribute_to(const std::string& place, const std::function<void()>& action) {
  try {
    action();
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError{fmt::format("{}: {}", place, error.what())};
  }
}

/// The file that holds a secret, or nothing. systemd makes credentials/NAME beside the config into weir_NAME.
std::filesystem::path credential_for(std::string_view variable, const std::filesystem::path& config_file) {
  const std::string name = model::to_lower_ascii(variable);
  const auto given = from_environment("CREDENTIALS_DIRECTORY");
  if (!given && config_file.empty()) return {};
  std::filesystem::path file = given ? std::filesystem::path{*given} / name
                                     : config_file.parent_path() / "credentials" / name.substr(name.find('_') + 1);
  std::error_code error;
  if (std::filesystem::exists(file, error)) return file;
  // To go on without it could mean using another database.
  if (error) throw UsageError{fmt::format("{}: {}; use sudo", file.parent_path().string(), error.message())};
  return {};
}

}  // namespace

ConfigTable::ConfigTable(const toml::table* table, std::string prefix, std::filesystem::path file)
    : table_{table}, prefix_{std::move(prefix)}, file_{std::move(file)} {}

const toml::node* ConfigTable::find(std::string_view key) {
  known_.emplace(key);
  return present() ? table_->get(key) : nullptr;
}

ConfigTable& ConfigTable::table(std::string_view key) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_table()) fail(key, fmt::format("this is a table; write [{}{}]", prefix_, key));
  return children_.emplace_back(node != nullptr ? node->as_table() : nullptr, fmt::format("{}{}.", prefix_, key),
                                file_);
}

std::vector<ConfigTable*> ConfigTable::tables(std::string_view key, const Use& use) {
  std::vector<ConfigTable*> found;
  const auto take = [&](const toml::node& node) {
    if (node.is_table())
      return found.push_back(&children_.emplace_back(node.as_table(), fmt::format("{}{}.", prefix_, key), file_));
    if (!use) fail(key, fmt::format("these are tables; write [[{}{}]] above each", prefix_, key));
    use_string(key, node, use);
  };
  const toml::node* node = find(key);
  if (node != nullptr && node->is_array()) {
    for (const toml::node& element : *node->as_array()) take(element);
  } else if (node != nullptr) {
    take(*node);
  }
  return found;
}

std::optional<std::size_t> ConfigTable::choice(std::string_view key, std::span<const char* const> names) {
  std::optional<std::size_t> position;
  text(key, [&](const std::string& written) {
    position = std::ranges::find(names, model::to_lower_ascii(written)) - names.begin();
    if (position == names.size()) throw std::invalid_argument{fmt::format("write one of {}", fmt::join(names, ", "))};
  });
  return position;
}

void ConfigTable::use_string(std::string_view key, const toml::node& node, const Use& use) const {
  attribute_to(where(key, &node), [&] {
    if (!node.is_string()) throw std::invalid_argument{"write this as a string in quotes, with its unit if it has one"};
    use(node.as_string()->get());
  });
}

void ConfigTable::text(std::string_view key, const Use& use) {
  if (const toml::node* node = find(key)) use_string(key, *node, use);
}

void ConfigTable::texts(std::string_view key, const Use& use, bool numbers_too) {
  const auto use_one = [&](const toml::node& node) {
    if (!numbers_too || !node.is_integer()) return use_string(key, node, use);
    attribute_to(where(key, &node), [&] { use(std::to_string(node.as_integer()->get())); });
  };
  const toml::node* node = find(key);
  if (node == nullptr) return;
  if (!node->is_array()) return use_one(*node);
  for (const toml::node& element : *node->as_array()) use_one(element);
}

void ConfigTable::secret(std::string_view key, const char* variable, const Use& use) {
  const std::string file_key = fmt::format("{}_file", key);
  const bool is_inline = find(key) != nullptr;
  if (find(file_key) != nullptr && is_inline) fail(file_key, fmt::format("{} is set too; keep one of the two", key));
  const auto use_trimmed = [&](std::string_view value) {
    value = model::trim(model::without_bom(value));
    if (value.empty()) throw std::invalid_argument{"it is empty; fill it in or remove the key"};
    if (value.contains('\0')) throw std::invalid_argument{"it is not text; save it as UTF-8"};
    use(std::string{value});
  };
  if (const auto value = from_environment(variable)) return attribute_to(variable, [&] { use_trimmed(*value); });
  if (!is_inline && find(file_key) == nullptr) {
    const std::filesystem::path credential = credential_for(variable, file_);
    if (!credential.empty())
      attribute_to(credential.string(), [&] { use_trimmed(model::read_file(credential, max_secret_size)); });
  }
  text(key, use_trimmed);
  text(file_key, [&](const std::string& path) {
    // What is written here may be the secret itself, so it is not repeated.
    if (std::error_code unknown; !std::filesystem::exists(resolve(path), unknown)) {
      throw std::invalid_argument{
          fmt::format("there is no such file; write its path, or give the secret itself as {}", key)};
    }
    use_trimmed(model::read_file(resolve(path), max_secret_size));
  });
}

void ConfigTable::flag(std::string_view key, bool& value) {
  const toml::node* node = find(key);
  if (node == nullptr) return;
  if (!node->is_boolean()) fail(key, "write true or false, without quotes");
  value = node->as_boolean()->get();
}

std::optional<std::int64_t> ConfigTable::integer(std::string_view key, std::int64_t least, std::int64_t most) {
  const toml::node* node = find(key);
  if (node == nullptr) return std::nullopt;
  const auto value = node->value_exact<std::int64_t>();
  if (!value || *value < least || *value > most) {
    fail(key, fmt::format("write a whole number from {} to {}, without quotes", least, most));
  }
  return value;
}

void ConfigTable::duration(std::string_view key, std::optional<runtime::Duration>& value) {
  text(key, [&](const std::string& written) {
    value = operations::parse_duration(written);
    if (value < std::chrono::milliseconds{1}) throw std::invalid_argument{R"(write a time of at least "1ms")"};
  });
}

void ConfigTable::duration(std::string_view key, runtime::Duration& value) {
  std::optional<runtime::Duration> found;
  duration(key, found);
  value = found.value_or(value);
}

void ConfigTable::rate(std::string_view key, std::optional<runtime::Rate>& value) {
  text(key, [&](const std::string& written) { value = operations::parse_rate(written); });
}

std::filesystem::path ConfigTable::resolve(const std::string& path) const {
  if (path.empty()) throw std::invalid_argument{"the path is empty; fill it in or remove the key"};
  if (path.starts_with('$'))
    throw std::invalid_argument{"variables are not expanded; write the path out, or begin it with ~/"};
  if (const auto home = from_environment("HOME"); home && path.starts_with("~/")) return *home + path.substr(1);
  return std::filesystem::absolute(file_.parent_path() / path).lexically_normal();
}

std::string ConfigTable::where(std::string_view key) const {
  return where(key, present() ? table_->get(key) : nullptr);
}

std::string ConfigTable::where(std::string_view key, const toml::node* node) const {
  if (node == nullptr) node = table_;
  return fmt::format("{}:{}: {}{}", file_.string(), node != nullptr ? node->source().begin.line : 1, prefix_,
                     model::printable(key, 80));
}

void ConfigTable::fail(std::string_view key, std::string_view problem) const {
  throw UsageError{fmt::format("{}: {}", where(key), problem)};
}

void ConfigTable::refuse_unknown_keys() const { refuse_unknown_keys(*this); }

// NOLINTBEGIN(misc-no-recursion): no deeper than the tables that the code asks for
void ConfigTable::refuse_unknown_keys(const ConfigTable& root) const {
  if (!present()) return;
  for (const auto& [key, value] : *table_) {
    if (known_.contains(key.str())) continue;
    const std::string written = model::to_lower_ascii(key.str());
    const auto nearest =
        std::ranges::min(known_, {}, [&](const std::string& known) { return edit_distance(written, known); });
    std::string remedy = fmt::format("unknown key; the nearest valid one is {}", nearest);
    if (const ConfigTable* home = root.table_that_knows(key.str())) {
      remedy += home == &root
                    ? ", or move it to the top of the file, above every table"
                    : fmt::format(", or move it under [{}]", home->prefix_.substr(0, home->prefix_.size() - 1));
    }
    fail(key.str(), remedy);
  }
  for (const ConfigTable& child : children_) child.refuse_unknown_keys(root);
}

const ConfigTable* ConfigTable::table_that_knows(std::string_view key) const {
  if (known_.contains(key)) return this;
  for (const ConfigTable& child : children_) {
    if (const ConfigTable* found = child.table_that_knows(key)) return found;
  }
  return nullptr;
}
// NOLINTEND(misc-no-recursion)

}  // namespace weir::app
