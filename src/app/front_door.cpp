#include "weir/app/front_door.hpp"

#include <fmt/format.h>

#include "weir/app/commands.hpp"
#include "weir/web/console_files.hpp"

namespace weir::app {

using Level = Console::Level;

FrontDoor::FrontDoor(const Config& config, web::ApiEnvironment environment, Probes probes)
    : settings_{config.http},
      state_dir_{config.state_dir},
      token_{api_token(config)},
      probes_{std::move(probes)},
      api_{std::move(environment), token_, scope_of(config)} {}

void FrontDoor::open(const boost::asio::any_io_executor& executor, Console& console) {
  try {
    server_.emplace(
        executor,
        net::ServerSettings{.listen = settings_.listen, .tls = settings_.tls, .request_timeout = web::request_timeout},
        [this](net::ServerRequest request) { return answer(std::move(request)); });
  } catch (const net::Error& error) {
    if (settings_.listen_is_set) throw;
    published_.emplace(state_dir_, "");
    return console.log(
        Level::warning,
        fmt::format("http: {}; running without /metrics and the console. Set http.listen", error.what()));
  }
  const std::string origin = origin_of(server_->address(), settings_.tls.has_value());
  published_.emplace(state_dir_, origin);
  console.log(Level::info, fmt::format("metrics are at {}/metrics", origin));
  // Anything but a terminal may be a log that others read.
  console.log(Level::info,
              "the console is at " + (console.interactive() ? sign_in_link(origin, token_)
                                                            : origin + "/; weir console prints a link that signs in"));
}

void FrontDoor::set_scope(operations::Scope scope) { api_.set_scope(std::move(scope)); }

runtime::Task<net::Response> FrontDoor::answer(net::ServerRequest request) {
  net::Response response;
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (reads && request.path == "/metrics") {
    response = {.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, .body = probes_.metrics()};
  } else if (reads && request.path == "/healthz") {
    response = net::plain_text(200, "alive");
  } else if (reads && request.path == "/readyz") {
    response = probes_.ready() ? net::plain_text(200, "ready") : net::plain_text(503, "not ready");
  } else if (auto file = reads ? web::find_console_file(request) : std::nullopt) {
    response = std::move(*file);
  } else {
    response = co_await api_.answer(std::move(request));
  }
  web::confine_browser(response);
  co_return response;
}

}  // namespace weir::app
