#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <toml++/toml.h>

#include "weir/runtime/rate_limiter.hpp"

namespace weir::app {

/// One table of the config file, which may be absent. The keys that are asked for are the valid ones, so nothing
/// lists them a second time. Every error is a `UsageError` with the file, line and key.
class ConfigTable {
 public:
  /// Receives a string value. What it throws becomes the error's text.
  using Use = std::function<void(const std::string&)>;

  ConfigTable(const toml::table* table, std::string prefix, std::filesystem::path file);

  [[nodiscard]] bool present() const { return table_ != nullptr; }
  ConfigTable& table(std::string_view key);
  /// An array of tables. With `use`, its elements may be strings too, which go to that.
  std::vector<ConfigTable*> tables(std::string_view key, const Use& use = {});
  /// The position of the value among `names`, in any case.
  std::optional<std::size_t> choice(std::string_view key, std::span<const char* const> names);

  // Each of these does nothing if the key is absent.
  void text(std::string_view key, const Use& use);
  /// An array of strings, or one string.
  void texts(std::string_view key, const Use& use, bool numbers_too = false);
  /// From `variable` in the environment, or else `key`, or else the file that `key`_file names, or else a credential.
  void secret(std::string_view key, const char* variable, const Use& use);
  void flag(std::string_view key, bool& value);
  void duration(std::string_view key, runtime::Duration& value);
  void duration(std::string_view key, std::optional<runtime::Duration>& value);
  void rate(std::string_view key, std::optional<runtime::Rate>& value);
  template <class Number>
  void number(std::string_view key, Number& value, std::int64_t least, std::int64_t most) {
    const auto found = integer(key, least, most);
    if (found) value = static_cast<Number>(std::int64_t{*found});
  }

  /// Relative to the config file.
  [[nodiscard]] std::filesystem::path resolve(const std::string& path) const;
  /// "file:line: key".
  [[nodiscard]] std::string where(std::string_view key) const;
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;

  /// Call last, on the root.
  void refuse_unknown_keys() const;

 private:
  const toml::node* find(std::string_view key);
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most);
  void use_string(std::string_view key, const toml::node& node, const Use& use) const;
  [[nodiscard]] std::string where(std::string_view key, const toml::node* node) const;
  void refuse_unknown_keys(const ConfigTable& root) const;
  [[nodiscard]] const ConfigTable* table_that_knows(std::string_view key) const;

  const toml::table* table_;
  /// Such as "sources.ct.", or empty for the root.
  std::string prefix_;
  std::filesystem::path file_;
  std::set<std::string, std::less<>> known_;
  std::list<ConfigTable> children_;
};

}  // namespace weir::app
