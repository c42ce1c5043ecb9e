#include "sim/simulator.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <nlohmann/json.hpp>

#include "sim/token_bucket.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/text.hpp"
#include "weir/net/http_server.hpp"

namespace weir::sim {

namespace asio = boost::asio;
using nlohmann::json;

class Simulator::Site {
 public:
  explicit Site(const SimulatorSettings& settings)
      : population_{settings.population},
        identity_{settings.tls ? std::optional{make_identity()} : std::nullopt},
        server_{threads_.get_executor(),
                {.listen = {"127.0.0.1", settings.port},
                 .tls = identity_,
                 .max_connections = 4096,
                 .timeout = std::chrono::minutes{5}},
                [this](net::ServerRequest request) { return answer(std::move(request)); }} {}
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  ~Site() {
    threads_.stop();
    threads_.join();
  }

 private:
  friend class Simulator;

  struct Allowance {
    asio::any_io_executor connection;
    TokenBucket bucket;
  };

  struct Listing {
    std::unique_ptr<Log> log;
    std::string state = "usable";
  };

  [[nodiscard]] std::string url() const { return (identity_ ? "https://" : "http://") + server_.address().text(); }

  [[nodiscard]] std::string log_list() const {
    const std::scoped_lock lock{mutex_};
    json owner{{"name", "weir-sim"}, {"email", json::array()}, {"logs", json::array()}, {"tiled_logs", json::array()}};
    for (const auto& [name, listing] : logs_) {
      json entry{{"description", name},
                 {"log_id", listing.log->id()},
                 {"key", model::to_base64(listing.log->public_key())},
                 {"mmd", 60}};
      entry["state"][listing.state]["timestamp"] = "2027-01-01T00:00:00Z";
      const bool tiled = listing.log->protocol() == model::LogProtocol::tiled;
      if (tiled) entry["submission_url"] = "https://" + origin_of(name) + '/';
      entry[tiled ? "monitoring_url" : "url"] = url() + '/' + name + '/';
      owner[tiled ? "tiled_logs" : "logs"].push_back(entry);
    }
    return model::serialize_json(json{{"version", "1.0"}, {"operators", json::array({owner})}});
  }

  /// As in real logs, it is not the address that is read.
  static std::string origin_of(const std::string& name) { return "submit.ct.invalid/" + name; }

  Log* find(std::string_view name) const {
    const std::scoped_lock lock{mutex_};
    const auto found = logs_.find(name);
    return found == logs_.end() ? nullptr : found->second.log.get();
  }

  static net::Response control(Log& log, const net::ServerRequest& request) try {
    Behaviour behaviour = log.behaviour();
    for (const auto& [name, text] : request.query) {
      if (name == "grow") {
        log.grow(std::stoull(text));
      } else {
        behaviour.set(name, std::stoull(text));
        log.behave(behaviour);
      }
    }
    const Ledger ledger = log.ledger();
    return {.body = model::serialize_json(json{{"size", log.size()},
                                               {"requests", ledger.requests},
                                               {"faults", ledger.faults},
                                               {"throttled", ledger.throttled},
                                               {"entries_served", ledger.entries_served}}) +
                    '\n'};
  } catch (const std::logic_error& error) {
    return {.status = 400, .body = std::string{error.what()} + '\n'};
  }

  static asio::awaitable<void> pause(std::chrono::milliseconds delay) {
    if (delay.count() <= 0) co_return;
    asio::steady_timer timer{co_await asio::this_coro::executor, delay};
    co_await timer.async_wait(asio::use_awaitable);
  }

  /// A connection is known by its strand.
  bool admits(const Log& log, const asio::any_io_executor& connection) {
    const Behaviour behaviour = log.behaviour();
    const auto now = std::chrono::steady_clock::now();
    std::erase_if(connections_, [now](const Allowance& old) { return old.bucket.is_full(now); });
    auto known = std::ranges::find(connections_, connection, &Allowance::connection);
    if (known == connections_.end()) known = connections_.insert(known, {.connection = connection});
    return known->bucket.admits(behaviour.connection_calls_per_min, now) &&
           owners_[log.owner()].admits(behaviour.calls_per_min, now);
  }

  asio::awaitable<net::Response> answer(net::ServerRequest request) {
    if (std::optional<Reply> reply = services_.serve(request, url())) {
      co_await pause(reply->delay);
      co_return std::move(reply->response);
    }
    std::string_view path = std::string_view{request.path}.substr(1);
    const std::string_view first = model::take_until(path, '/');
    if (first == "log_list.json")
      co_return list_down_ ? net::Response{.status = 503} : net::Response{.body = log_list()};
    Log* log = find(first == "control" ? path : first);
    if (log == nullptr) co_return net::Response{.status = 404};
    if (first == "control") co_return control(*log, request);
    const bool over_limit = !admits(*log, co_await asio::this_coro::executor);
    co_await pause(log->receive(path, over_limit));
    co_return log->serve(path, request, over_limit, origin_of(log->name()));
  }

  Population population_;
  std::optional<net::ServerIdentity> identity_;
  mutable std::mutex mutex_;
  std::map<std::string, Listing, std::less<>> logs_;
  std::atomic<bool> list_down_ = false;
  Services services_;
  asio::thread_pool threads_{1};
  /// Only the server's thread uses these.
  std::map<std::string, TokenBucket> owners_;
  std::vector<Allowance> connections_;
  net::HttpServer server_;
};

Simulator::Simulator(const SimulatorSettings& settings) : site_{std::make_unique<Site>(settings)} {}

Simulator::~Simulator() = default;

Log& Simulator::add_log(const std::string& name, model::LogProtocol protocol, Placement placement) {
  const std::scoped_lock lock{site_->mutex_};
  auto log = std::make_unique<Log>(name, protocol, site_->population_, std::move(placement));
  return *site_->logs_.try_emplace(name, Site::Listing{.log = std::move(log)}).first->second.log;
}

void Simulator::set_state(const Log& log, const std::string& state) {
  const std::scoped_lock lock{site_->mutex_};
  site_->logs_.at(log.name()).state = state;
}

void Simulator::set_list_down(bool down) { site_->list_down_ = down; }

Services& Simulator::services() { return site_->services_; }

std::string Simulator::url() const { return site_->url(); }

std::string Simulator::log_list() const { return site_->log_list(); }

std::string Simulator::ca_bundle() const { return site_->identity_.value_or(net::ServerIdentity{}).chain_pem; }

std::set<std::string> Simulator::watched() const {
  const std::scoped_lock lock{site_->mutex_};
  std::set<std::string> hashes;
  for (const auto& [name, listing] : site_->logs_) hashes.merge(listing.log->watched());
  return hashes;
}

}  // namespace weir::sim
