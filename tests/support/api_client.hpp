#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "support/deployment.hpp"

namespace weir::test {

/// Calls a running daemon's API with its token. Paths are below /api/v1.
class ApiClient {
 public:
  ApiClient(const Process& daemon, const std::filesystem::path& state_dir) : daemon_{daemon} {
    EXPECT_TRUE(daemon.eventually_logs("the console is at"));
    token_ = slurp(state_dir / "api.token");
    token_.pop_back();
    EXPECT_TRUE(eventually([&] { return http_get(daemon, "/readyz").status == 200; }));
  }

  [[nodiscard]] const std::string& token() const { return token_; }

  /// With a body it is a POST.
  [[nodiscard]] net::Response call(const std::string& path, std::optional<std::string> body = {}) const {
    return http_get(daemon_, "/api/v1" + path,
                    {.headers = {{"Authorization", "Bearer " + token_}}, .body = std::move(body)});
  }

  /// For a call that must succeed.
  nlohmann::json operator()(const std::string& path, std::optional<std::string> body = {}) const {
    const net::Response response = call(path, std::move(body));
    EXPECT_EQ(response.status, 200) << path << ": " << response.body;
    return nlohmann::json::parse(response.body);
  }

 private:
  const Process& daemon_;
  std::string token_;
};

}  // namespace weir::test
