#include "weir/web/certstream.hpp"

#include <algorithm>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include "example.hpp"
#include "frames.hpp"
#include "streamer.hpp"
#include "weir/net/http_server.hpp"
#include "weir/web/api.hpp"

namespace weir::web {
namespace {

namespace asio = boost::asio;

/// Of pages that wait for the thread. One poll of all logs can bring 140 MB, faster than it is streamed.
constexpr std::size_t max_waiting_bytes = 256'000'000;

net::ServerSettings with_quick_refusal(net::ServerSettings settings) {
  settings.request_timeout = request_timeout;
  return settings;
}

}  // namespace

class Certstream::Parts {
 public:
  Parts(const CertstreamSettings& settings, net::Network& network)
      : streams_{.lite = make_stream("lite", settings),
                 .full = make_stream("full", settings),
                 .domains_only = make_stream("domains_only", settings)},
        streamer_{context_.get_executor(), streams_, network, settings.user_agent},
        server_{context_.get_executor(), with_quick_refusal(settings.server),
                [this](net::ServerRequest request) { return answer(std::move(request)); }},
        url_{(settings.server.tls ? "wss://" : "ws://") + server_.address().text() + '/'},
        thread_{[this] { context_.run(); }} {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() { context_.stop(); }

 private:
  friend class Certstream;

  std::shared_ptr<Broadcast> make_stream(std::string name, const CertstreamSettings& settings) {
    return std::make_shared<Broadcast>(context_.get_executor(), std::move(name), settings);
  }

  [[nodiscard]] Broadcast* find_stream(std::string_view path) const {
    if (path.ends_with('/')) path.remove_suffix(1);
    if (path == "/full-stream") return streams_.full.get();
    if (path == "/domains-only") return streams_.domains_only.get();
    return path.empty() ? streams_.lite.get() : nullptr;
  }

  [[nodiscard]] std::string example_for(const Broadcast* stream) const {
    const model::LogInfo log{.url = "https://ct.example.com/", .description = "Example log"};
    const std::string der = model::from_base64(example_certificate);
    const sources::ct::TimestampedEntry entry{.der = der};
    EntryMessages messages{log, 0, entry, {}};
    if (stream == streams_.domains_only.get()) return messages.domains_only();
    return stream == streams_.lite.get() ? messages.lite()
                                         : messages.full(issuer_json(model::from_base64(example_issuer)));
  }

  runtime::Task<net::Response> answer(net::ServerRequest request) {
    constexpr std::string_view example = "/example.json";
    const bool wants_example = request.path.ends_with(example);
    Broadcast* stream = find_stream(
        std::string_view{request.path}.substr(0, request.path.size() - (wants_example ? example.size() : 0)));
    if (stream == nullptr) co_return net::plain_text(404, "the streams are /, /full-stream and /domains-only");
    if (wants_example)
      co_return net::Response{.headers = {{"Content-Type", "application/json"}}, .body = example_for(stream)};
    if (!request.wants_websocket)
      co_return net::plain_text(200,
                                "This is a certstream server. Connect with a WebSocket client, or see example.json.");
    co_return net::Response{.status = 101, .feed = stream->subscribe()};
  }

  asio::io_context context_{1};
  Streams streams_;
  Streamer streamer_;
  std::shared_ptr<runtime::ByteBudget> waiting_ = std::make_shared<runtime::ByteBudget>(max_waiting_bytes);
  std::atomic<std::uint64_t> skipped_ = 0;
  net::HttpServer server_;
  std::string url_;
  std::jthread thread_;
};

Certstream::Certstream(const CertstreamSettings& settings, net::Network& network)
    : parts_{std::make_unique<Parts>(settings, network)} {}

Certstream::~Certstream() = default;

bool Certstream::listening() const { return std::ranges::any_of(parts_->streams_.all(), &Broadcast::has_clients); }

void Certstream::offer(const model::LogInfo& log, std::uint64_t first_index, sources::ct::Leaves leaves) {
  const std::size_t bytes = leaves.bytes();
  if (!parts_->waiting_->has_room(bytes)) {
    parts_->skipped_ += leaves.size();
    return;
  }
  TappedPage page{
      .log = log, .first_index = first_index, .leaves = std::move(leaves), .claim = {parts_->waiting_, bytes}};
  asio::post(parts_->context_,
             [&streamer = parts_->streamer_, page = std::move(page)]() mutable { streamer.take(std::move(page)); });
}

std::string Certstream::url() const { return parts_->url_; }

std::vector<StreamCounts> Certstream::counts() const {
  std::vector<StreamCounts> counts(parts_->streams_.all().size());
  std::ranges::transform(parts_->streams_.all(), counts.begin(), &Broadcast::counts);
  return counts;
}

std::uint64_t Certstream::entries_skipped() const { return parts_->skipped_; }

}  // namespace weir::web
