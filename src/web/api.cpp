#include "weir/web/api.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/crypto.h>

#include "event_feed.hpp"
#include "routes.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/output.hpp"
#include "weir/model/text.hpp"
#include "weir/runtime/rejected.hpp"

namespace weir::web {
namespace {

using namespace std::chrono_literals;
using net::Response;
using runtime::Task;

constexpr std::string_view prefix = "/api/v1";

Response json_response(unsigned status, const store::Report& body) {
  return {.status = status,
          .headers = {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}},
          .body = model::to_json_line(body) + '\n'};
}

Response refusal(unsigned status, std::string_view why, net::Headers more = {}) {
  Response response = json_response(status, {{"error", model::printable(why)}});
  std::ranges::move(more, std::back_inserter(response.headers));
  return response;
}

/// Call it while handling an exception.
Response explain_failure() try { throw; } catch (const operations::UsageError& error) {
  return refusal(400, error.what());
} catch (const runtime::Rejected& error) {
  return refusal(400, fmt::format("an argument cannot be used: {}", error.what()));
} catch (const operations::NotFound& error) {
  return refusal(404, error.what());
} catch (const operations::Refused& error) {
  return refusal(409, error.what());
} catch (const Unanswered& error) {
  return refusal(502, error.what());
} catch (const store::Unavailable& error) {
  return refusal(503, fmt::format("the database is not available: {}", error.what()), {{"Retry-After", "5"}});
} catch (const std::exception& error) {
  return refusal(500, error.what());
}

Response busy(std::string_view what) {
  return refusal(503, fmt::format("too many {} at once; try again", what), {{"Retry-After", "1"}});
}

struct Target {
  /// As routes spell it. Empty outside the API.
  std::string path;
  std::int64_t id = 0;
};

Target parse_target(std::string_view path) {
  Target target;
  if (!path.starts_with(std::string{prefix} + '/') || path.contains('{')) return target;
  for (path.remove_prefix(prefix.size() + 1); !path.empty();) {
    const std::string_view segment = model::take_until(path, '/');
    const auto id = model::parse_unsigned(segment);
    const bool is_id = id && *id <= INT64_MAX;
    if (is_id) target.id = static_cast<std::int64_t>(*id);
    target.path.append("/").append(is_id ? "{id}" : segment);
  }
  return target;
}

/// Admits a limited number at a time. A ticket may outlive it.
class Turnstile {
 public:
  explicit Turnstile(long capacity) : capacity_{capacity} {}

  /// Null if there is no room.
  [[nodiscard]] std::shared_ptr<void> enter() const { return tickets_.use_count() > capacity_ ? nullptr : tickets_; }

 private:
  long capacity_;
  std::shared_ptr<void> tickets_ = std::make_shared<char>();
};

struct Workers {
  store::Database database;
  Turnstile turnstile;
  runtime::Duration deadline;
};

}  // namespace

class Api::Parts {
 public:
  Parts(ApiEnvironment environment, const std::string& token)
      : environment_{std::move(environment)}, token_digest_{model::sha256({token})} {}

  Task<Response> answer(net::ServerRequest request) {
    if (!is_signed_in(request)) {
      co_return refusal(401, "send the header Authorization: Bearer TOKEN; weir console --json prints the token",
                        {{"WWW-Authenticate", "Bearer"}});
    }
    const Target target = parse_target(request.path);
    const auto route = std::ranges::find(routes(), target.path, &Route::path);
    const bool wants_events = target.path == "/events";
    if (route == routes().end() && !wants_events)
      co_return refusal(404, "no such path; /api/v1/openapi.json lists them");
    if (const std::string method{wants_events ? "GET" : route->method};
        method != (request.method == "HEAD" ? "GET" : request.method)) {
      co_return refusal(405, "use " + method, {{"Allow", method}});
    }
    try {
      co_return co_await (wants_events ? follow_events(request) : call(*route, target.id, request));
    } catch (...) {
      co_return explain_failure();
    }
  }

 private:
  friend class Api;

  [[nodiscard]] bool is_signed_in(const net::ServerRequest& request) const {
    std::string_view given = net::find_header(request.headers, "Authorization").value_or("");
    if (model::to_lower_ascii(model::take_until(given, ' ')) != "bearer") return false;
    return CRYPTO_memcmp(model::sha256({model::trim(given)}).data(), token_digest_.data(), token_digest_.size()) == 0;
  }

  Task<Response> call(const Route& route, std::int64_t id, const net::ServerRequest& request) {
    Workers& workers = route.slow ? slow_ : quick_;
    const std::shared_ptr<void> ticket = workers.turnstile.enter();
    if (!ticket) co_return busy("requests");
    const std::shared_ptr<const operations::Scope> scope = scope_;
    Response response;
    co_await workers.database.lend(
        [&](store::Connection& connection) {
          const Arguments arguments{request, route.arguments};
          response =
              json_response(200, route.handle({arguments, id, connection, *scope, environment_, stop_.get_token()}));
        },
        workers.deadline);
    co_return response;
  }

  Task<Response> follow_events(const net::ServerRequest& request) {
    const Arguments none{request, {}};
    std::shared_ptr<void> ticket = streams_.enter();
    if (!ticket) co_return busy("event streams");
    const std::string last_id{net::find_header(request.headers, "Last-Event-ID").value_or("")};
    const auto feed = std::make_shared<EventFeed>(events_, last_id, std::move(ticket));
    co_await feed->begin();
    co_return Response{
        .headers = {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"}, {"X-Accel-Buffering", "no"}},
        .feed = feed};
  }

  ApiEnvironment environment_;
  model::Hash token_digest_;
  std::shared_ptr<const operations::Scope> scope_;
  std::stop_source stop_;
  store::Database events_{environment_.database, 1};
  Turnstile streams_{64};
  Workers quick_{.database = {environment_.database, 2}, .turnstile = Turnstile{64}, .deadline = 10s};
  Workers slow_{.database = {environment_.database, 2}, .turnstile = Turnstile{8}, .deadline = 2min};
};

Api::Api(ApiEnvironment environment, const std::string& token, operations::Scope scope)
    : parts_{std::make_unique<Parts>(std::move(environment), token)} {
  set_scope(std::move(scope));
}

Api::~Api() {
  parts_->stop_.request_stop();
  for (store::Database* database : {&parts_->events_, &parts_->quick_.database, &parts_->slow_.database})
    database->shut_down();
}

Task<Response> Api::answer(net::ServerRequest request) { return parts_->answer(std::move(request)); }

void Api::set_scope(operations::Scope scope) {
  parts_->scope_ = std::make_shared<const operations::Scope>(std::move(scope));
}

}  // namespace weir::web
