#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "weir/operations/operations.hpp"
#include "weir/web/api.hpp"

namespace weir::web {

/// One request, on the thread that may block for it.
struct Call {
  const Arguments& arguments;
  /// The path's id, if it has one.
  std::int64_t id;
  store::Connection& connection;
  const operations::Scope& scope;
  const ApiEnvironment& environment;
  std::stop_token stop;
};

/// A service gave no answer, and there is no fallback.
class Unanswered : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Route {
  std::string_view method;
  /// Below /api/v1, with {id} for a number.
  std::string_view path;
  std::vector<std::string_view> arguments;
  std::function<store::Report(const Call&)> handle;
  /// It waits for more than the database, and must not hold up those that do not.
  bool slow = false;
};

[[nodiscard]] std::span<const Route> routes();

}  // namespace weir::web
