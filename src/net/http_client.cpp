#include "weir/net/http_client.hpp"

#include <algorithm>
#include <vector>

#include "connection.hpp"

namespace weir::net {
namespace {

namespace asio = boost::asio;
using std::chrono::steady_clock;

constexpr int max_redirects = 3;
/// Middleboxes forget idle connections without a word, and a request on one of those could only time out.
constexpr std::chrono::seconds max_idle_time{30};

bool is_redirect(unsigned status) {
  return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

}  // namespace

class HttpClient::Pool {
 public:
  Pool(Network& network, asio::any_io_executor strand) : network_{network}, strand_{std::move(strand)} {}

  asio::awaitable<Response> get(const Url& url, const Request& request, steady_clock::time_point deadline) {
    const std::string origin = url.origin();
    for (;;) {
      const std::shared_ptr<Connection> connection = request.single ? open() : take(origin);
      std::optional<Response> response = co_await connection->get(url, request, deadline);
      if (!response) continue;
      if (connection->reusable() && !request.single) {
        connection->close_at(steady_clock::now() + max_idle_time);
        idle_.insert(idle_.begin(), {.origin = origin, .connection = connection});
      }
      co_return std::move(*response);
    }
  }

  void cancel() {
    for (const auto& weak : all_) {
      if (const auto connection = weak.lock()) connection->cancel();
    }
    idle_.clear();
  }

 private:
  struct Idle {
    std::string origin;
    std::shared_ptr<Connection> connection;
  };

  /// The one used last, so that the surplus of a burst ages out.
  std::shared_ptr<Connection> take(const std::string& origin) {
    std::erase_if(idle_, [](const Idle& idle) { return !idle.connection->reusable(); });
    if (const auto found = std::ranges::find(idle_, origin, &Idle::origin); found != idle_.end()) {
      auto connection = std::move(found->connection);
      idle_.erase(found);
      return connection;
    }
    return open();
  }

  std::shared_ptr<Connection> open() {
    std::erase_if(all_, [](const auto& weak) { return weak.expired(); });
    auto connection = std::make_shared<Connection>(network_, strand_);
    all_.push_back(connection);
    return connection;
  }

  Network& network_;
  asio::any_io_executor strand_;
  std::vector<Idle> idle_;
  std::vector<std::weak_ptr<Connection>> all_;
};

HttpClient::HttpClient(Network& network, asio::any_io_executor strand)
    : pool_{std::make_unique<Pool>(network, std::move(strand))} {}

HttpClient::~HttpClient() = default;

asio::awaitable<Response> HttpClient::get(Request request) {
  const auto deadline = steady_clock::now() + request.timeout;
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    const Url url = Url::parse_secure(request.url);
    Response response = co_await pool_->get(url, request, deadline);
    const auto location = find_header(response.headers, "Location");
    if (request.single || !is_redirect(response.status) || !location) co_return response;
    request.url = resolve_reference(request.url, *location);
    if (const std::string origin = Url::parse(request.url).origin(); origin != url.origin()) {
      throw Error{"redirected to " + origin + ", which is not a configured source"};
    }
  }
  throw Error{"too many redirects"};
}

void HttpClient::cancel() { pool_->cancel(); }

}  // namespace weir::net
