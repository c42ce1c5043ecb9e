#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/net/http.hpp"

namespace weir::web {

/// What a request's query gives, or for a POST, the members of its JSON body. Errors are a `UsageError` that names the
/// argument. One that is empty or null is absent.
class Arguments {
 public:
  /// Refuses a name that is not `allowed`: a misspelt filter would otherwise select everything.
  Arguments(const net::ServerRequest& request, std::span<const std::string_view> allowed);

  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  void refuse_if_empty(const std::string& name) const;
  [[nodiscard]] std::string required(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> number(const std::string& name, std::int64_t least,
                                                   std::int64_t most) const;
  [[nodiscard]] std::size_t count(const std::string& name, std::size_t usual, std::size_t most) const;
  [[nodiscard]] std::vector<std::int64_t> ids(const std::string& name) const;
  /// Any number of `valid`, between commas and in any case.
  [[nodiscard]] std::vector<std::string> choices(const std::string& name, std::span<const char* const> valid) const;
  /// Seconds since 1970.
  [[nodiscard]] std::optional<std::int64_t> moment(const std::string& name) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace weir::web
