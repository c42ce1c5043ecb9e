#pragma once

#include <functional>
#include <optional>

#include "weir/app/access.hpp"
#include "weir/app/config.hpp"
#include "weir/app/console.hpp"
#include "weir/net/http_server.hpp"
#include "weir/web/api.hpp"

namespace weir::app {

/// The daemon's HTTP server: its probes and metrics, the API and the console. Use it from its executor's one thread.
class FrontDoor {
 public:
  struct Probes {
    std::function<std::string()> metrics;
    std::function<bool()> ready;
  };

  FrontDoor(const Config& config, web::ApiEnvironment environment, Probes probes);

  /// Throws `net::Error` if an address that the config names is taken.
  void open(const boost::asio::any_io_executor& executor, Console& console);
  void set_scope(operations::Scope scope);

 private:
  [[nodiscard]] runtime::Task<net::Response> answer(net::ServerRequest request);

  HttpSettings settings_;
  std::filesystem::path state_dir_;
  std::string token_;
  Probes probes_;
  web::Api api_;
  std::optional<net::HttpServer> server_;
  std::optional<PublishedOrigin> published_;
};

}  // namespace weir::app
