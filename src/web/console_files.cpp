#include "weir/web/console_files.hpp"

#include <map>

#include "weir/model/bytes.hpp"

namespace weir::web {

std::optional<net::Response> find_console_file(const net::ServerRequest& request) {
  static const std::map<std::string_view, std::string_view> files{
#include "console_files.inc"
  };
  static const std::map<std::string_view, std::string> types{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
  const auto found = files.find(request.path == "/" ? "/index.html" : request.path);
  if (found == files.end()) return std::nullopt;
  const auto [path, content] = *found;
  const std::string tag = '"' + model::to_hex(model::view(model::sha256({content}))) + '"';
  const bool is_cached = net::find_header(request.headers, "If-None-Match") == tag;
  return net::Response{.status = is_cached ? 304U : 200U,
                       .headers = {{"Content-Type", types.at(path.substr(path.rfind('.'))) + "; charset=utf-8"},
                                   {"Cache-Control", "no-cache"},
                                   {"ETag", tag}},
                       .body = std::string{is_cached ? "" : content}};
}

void confine_browser(net::Response& response) {
  response.headers.insert(
      response.headers.end(),
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
       {"Cross-Origin-Opener-Policy", "same-origin"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"}});
}

}  // namespace weir::web
