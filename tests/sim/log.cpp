#include "sim/log.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <libdeflate.h>

#include "sim/log_endpoints.hpp"
#include "weir/net/feed.hpp"

namespace weir::sim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The first moment of 2027.
constexpr std::uint64_t first_timestamp = 1'798'761'600'000;

std::string gzip(std::string_view data) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor{
      libdeflate_alloc_compressor(1), libdeflate_free_compressor};
  std::string out(libdeflate_gzip_compress_bound(compressor.get(), data.size()), '\0');
  out.resize(libdeflate_gzip_compress(compressor.get(), data.data(), data.size(), out.data(), out.size()));
  return out;
}

class Drip final : public net::Feed {
 public:
  boost::asio::awaitable<std::vector<net::Chunk>> next() override {
    boost::asio::steady_timer timer{co_await boost::asio::this_coro::executor, 50ms};
    co_await timer.async_wait(boost::asio::use_awaitable);
    co_return std::vector{std::make_shared<const std::string>(" ")};
  }
};

bool is_tile(std::string_view path) { return path.starts_with("tile/data/"); }

}  // namespace

void Behaviour::set(const std::string& name, std::uint64_t value) {
  static const std::map<std::string, std::uint64_t Behaviour::*> fields{
      {"page_size", &Behaviour::page_size},
      {"delay_ms", &Behaviour::delay_ms},
      {"slow_every", &Behaviour::slow_every},
      {"slow_ms", &Behaviour::slow_ms},
      {"gzip", &Behaviour::gzip},
      {"calls_per_min", &Behaviour::calls_per_min},
      {"connection_calls_per_min", &Behaviour::connection_calls_per_min},
      {"drip_every", &Behaviour::drip_every},
      {"bloat_every", &Behaviour::bloat_every},
      {"bloat_mb", &Behaviour::bloat_mb},
      {"broken_proofs", &Behaviour::broken_proofs},
      {"throttled_proofs", &Behaviour::throttled_proofs},
      {"dripped_proofs", &Behaviour::dripped_proofs},
      {"throttle_every", &Behaviour::throttle_every},
      {"retry_after_s", &Behaviour::retry_after_s},
      {"fail_every", &Behaviour::fail_every},
      {"cut_every", &Behaviour::cut_every},
      {"stale_every", &Behaviour::stale_every},
      {"drop_partial_tiles", &Behaviour::drop_partial_tiles},
      {"junk_signatures", &Behaviour::junk_signatures},
      {"bad_signature", &Behaviour::bad_signature},
      {"no_proofs", &Behaviour::no_proofs},
      {"fork_size", &Behaviour::fork_size},
      {"tamper_times", &Behaviour::tamper_times},
      {"tamper_index", &Behaviour::tamper_index}};
  const auto field = fields.find(name);
  if (field == fields.end()) throw std::invalid_argument{"no such fault: " + name};
  if (field->second == &Behaviour::page_size && value == 0) throw std::invalid_argument{"page_size cannot be 0"};
  this->*field->second = value;
}

Log::Log(std::string name, model::LogProtocol protocol, Population population, Placement placement)
    : name_{std::move(name)},
      protocol_{protocol},
      population_{std::move(population)},
      placement_{std::move(placement)} {}

std::string Log::id() const { return model::to_base64(model::view(model::sha256({public_key()}))); }

Log::Entry Log::entry_of(const Issuance& issuance, bool precertificate) {
  if (precertificate) return {.der = issuance.tbs(), .precertificate = issuance.precertificate()};
  return {.der = issuance.certificate()};
}

std::uint64_t Log::issuance_at(std::uint64_t index) const {
  return placement_.first_issuance + static_cast<std::uint64_t>(static_cast<double>(index) * placement_.stride);
}

Log::Entry Log::entry(std::uint64_t index) const {
  if (const auto added = added_.find(index); added != added_.end()) return added->second;
  return entry_of(population_.issuance(issuance_at(index)), index % 2 == 0);
}

std::string Log::timestamped(const Entry& entry, std::uint64_t index) const {
  static const model::Hash issuer_key_hash = model::sha256({issuer_key()});
  std::string bytes;
  model::append_big_endian(first_timestamp + index, 8, bytes);
  model::append_big_endian(entry.precertificate.empty() ? 0 : 1, 2, bytes);
  if (!entry.precertificate.empty()) bytes += model::view(issuer_key_hash);
  bytes += prefixed(3, entry.der);
  std::string position;
  model::append_big_endian(index, 5, position);
  return bytes + prefixed(2, protocol_ == model::LogProtocol::tiled ? '\0' + prefixed(2, position) : "");
}

void Log::append(std::uint64_t entries) {
  while (entries-- > 0) tree_.append(std::string(2, '\0') + timestamped(entry(tree_.size()), tree_.size()));
}

void Log::grow(std::uint64_t entries) {
  const std::scoped_lock lock{mutex_};
  append(entries);
  signed_sizes_.insert(tree_.size());
}

void Log::accept(std::uint64_t entries) {
  const std::scoped_lock lock{mutex_};
  append(entries);
}

void Log::add_entry(Entry entry) {
  const std::scoped_lock lock{mutex_};
  added_.emplace(tree_.size(), std::move(entry));
  append(1);
  signed_sizes_.insert(tree_.size());
}

void Log::add(const Issuance& issuance, bool precertificate) { add_entry(entry_of(issuance, precertificate)); }

void Log::add_der(std::string der) { add_entry({.der = std::move(der)}); }

void Log::behave(const Behaviour& behaviour) {
  const std::scoped_lock lock{mutex_};
  behaviour_ = behaviour;
}

Behaviour Log::behaviour() const {
  const std::scoped_lock lock{mutex_};
  return behaviour_;
}

Ledger Log::ledger() const {
  const std::scoped_lock lock{mutex_};
  Ledger ledger = ledger_;
  ledger.busy -= std::max<Clock::duration>(busy_until_ - Clock::now(), 0s);
  return ledger;
}

std::uint64_t Log::size() const {
  const std::scoped_lock lock{mutex_};
  return tree_.size();
}

std::set<std::string> Log::watched(std::uint64_t first_index) const {
  const std::scoped_lock lock{mutex_};
  std::set<std::string> hashes;
  for (std::uint64_t index = first_index; index < tree_.size(); ++index) {
    const std::uint64_t number = issuance_at(index);
    if (added_.contains(index) || !population_.is_watched(number)) continue;
    hashes.insert(model::to_hex(model::view(model::sha256({population_.issuance(number).tbs()}))));
  }
  return hashes;
}

std::chrono::milliseconds Log::receive(std::string_view path, bool over_limit) {
  const std::scoped_lock lock{mutex_};
  std::chrono::milliseconds delay{behaviour_.delay_ms};
  if (!over_limit && behaviour_.slow_every != 0 && is_tile(path) && ++tiles_asked_ % behaviour_.slow_every == 0) {
    delay += std::chrono::milliseconds{behaviour_.slow_ms};
  }
  const Clock::time_point now = Clock::now();
  const Clock::time_point idle_from = std::max(busy_until_, now);
  busy_until_ = std::max(busy_until_, now + delay);
  ledger_.busy += busy_until_ - idle_from;
  return delay;
}

bool Log::strikes(std::uint64_t every) {
  const bool due = every != 0 && ledger_.requests % every == 0;
  ledger_.faults += due ? 1 : 0;
  return due;
}

net::Response Log::serve(std::string_view path, const net::ServerRequest& request, bool over_limit,
                         const std::string& origin) {
  const std::scoped_lock lock{mutex_};
  ++ledger_.requests;
  ledger_.user_agent = net::find_header(request.headers, "User-Agent").value_or("");
  ledger_.throttled += over_limit ? 1 : 0;
  const auto refusal = [this](unsigned status) -> net::Response {
    if (behaviour_.retry_after_s == 0) return {.status = status};
    return {.status = status, .headers = {{"Retry-After", std::to_string(behaviour_.retry_after_s)}}};
  };
  if (strikes(over_limit ? 1 : behaviour_.throttle_every)) return refusal(429);
  if (strikes(behaviour_.fail_every)) return {.status = 503, .body = "<html><h1>Service Unavailable</h1></html>"};
  if (path.contains("proof")) {
    if (strikes(behaviour_.broken_proofs)) return refusal(500);
    if (strikes(behaviour_.throttled_proofs)) return refusal(429);
    if (strikes(behaviour_.dripped_proofs)) return {.feed = std::make_shared<Drip>()};
  }
  const bool stale = signed_sizes_.size() > 1 && strikes(behaviour_.stale_every);
  net::Response response =
      LogEndpoints{*this, *std::prev(signed_sizes_.end(), stale ? 2 : 1), origin}.answer(path, request);
  spoil(response, is_tile(path) || path.ends_with("get-entries"));
  return response;
}

void Log::spoil(net::Response& response, bool is_page) {
  if (is_page && strikes(behaviour_.drip_every)) {
    response = {.feed = std::make_shared<Drip>()};
    return;
  }
  if (is_page && strikes(behaviour_.bloat_every)) response.body.append(behaviour_.bloat_mb * 1'000'000, ' ');
  if (behaviour_.gzip != 0 && response.status == 200) {
    response.body = gzip(response.body);
    response.headers.emplace_back("Content-Encoding", "gzip");
  }
  if (strikes(behaviour_.cut_every)) {
    response.headers.emplace_back("Content-Length", std::to_string(response.body.size()));
    response.headers.emplace_back("Connection", "close");
    response.body.resize(response.body.size() / 2);
  }
}

}  // namespace weir::sim
