#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "weir/net/http.hpp"
#include "weir/net/network.hpp"
#include "weir/store/database.hpp"

namespace weir::operations {
struct Scope;
}

namespace weir::web {

/// For a request to arrive once it has begun.
inline constexpr std::chrono::seconds request_timeout{5};

struct ApiEnvironment {
  store::Endpoint database;
  net::Network* network = nullptr;
  std::string installation;
  std::string host;
};

/// /api/v1. It has threads and connections of its own, and refuses what they cannot take, so that no use of it holds
/// up a lane. Use it from one thread, which must stop before it is destroyed.
class Api {
 public:
  Api(ApiEnvironment environment, const std::string& token, operations::Scope scope);
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  ~Api();

  /// For any path. Without the token the answer is 401.
  [[nodiscard]] runtime::Task<net::Response> answer(net::ServerRequest request);

  /// For the requests to come.
  void set_scope(operations::Scope scope);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weir::web
