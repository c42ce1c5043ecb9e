#include "streamer.hpp"

#include <algorithm>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "frames.hpp"

namespace weir::web {
namespace {

namespace asio = boost::asio;
namespace ct = sources::ct;

/// In 16 MB.
constexpr std::size_t remembered_certificates = 750'000;
/// Past this, a short chain is better than a stream that falls behind.
constexpr std::size_t max_pages_lacking_issuers = 32;
/// Between these the clients' writes get their turn.
constexpr std::size_t entries_in_a_batch = 32;

/// Empty if it cannot be read, since the leaf alone says most of what clients want.
ct::Submission submission_of(const TappedPage& page, std::size_t position) try {
  return ct::parse_submission(page.leaves.extras().at(position), page.log.protocol,
                              ct::parse_leaf(page.leaves[position]).precertificate);
} catch (const model::Malformed&) {
  return {};
}

}  // namespace

Streamer::Streamer(asio::any_io_executor executor, Streams streams, net::Network& network, std::string user_agent)
    : executor_{std::move(executor)},
      streams_{std::move(streams)},
      network_{network},
      issuers_{std::move(user_agent)} {}

void Streamer::take(TappedPage page) {
  const bool may_wait = lacking_issuers_.size() < max_pages_lacking_issuers;
  if (!may_wait || missing_issuers(page).empty()) return enqueue(ready_, std::move(page), &Streamer::stream_pages);
  enqueue(lacking_issuers_, std::move(page), &Streamer::fetch_issuers);
}

void Streamer::enqueue(Queue& queue, TappedPage page, runtime::Task<> (Streamer::*work)()) {
  queue.push_back(std::move(page));
  if (queue.size() > 1) return;
  asio::co_spawn(executor_, (this->*work)(), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

std::set<model::Hash> Streamer::missing_issuers(const TappedPage& page) const {
  std::set<model::Hash> missing;
  if (page.log.protocol != model::LogProtocol::tiled || !streams_.full->has_clients()) return missing;
  for (std::size_t i = 0; i < page.leaves.size(); ++i) {
    for (const model::Hash& fingerprint : submission_of(page, i).fingerprints) {
      if (issuers_.lacks(page.log, fingerprint)) missing.insert(fingerprint);
    }
  }
  return missing;
}

runtime::Task<> Streamer::fetch_issuers() {
  net::HttpClient http{network_, executor_};
  for (; !lacking_issuers_.empty(); lacking_issuers_.pop_front()) {
    TappedPage& page = lacking_issuers_.front();
    for (const model::Hash& fingerprint : missing_issuers(page)) {
      if (issuers_.lacks(page.log, fingerprint)) co_await issuers_.fetch(http, page.log, fingerprint);
    }
    enqueue(ready_, std::move(page), &Streamer::stream_pages);
  }
}

runtime::Task<> Streamer::stream_pages() {
  for (; !ready_.empty(); ready_.pop_front()) {
    const TappedPage& page = ready_.front();
    for (std::size_t done = 0; done < page.leaves.size();) {
      stream_entry(page, done++);
      if (done % entries_in_a_batch != 0 && done < page.leaves.size()) continue;
      std::ranges::for_each(streams_.all(), &Broadcast::flush);
      co_await asio::post(executor_, asio::use_awaitable);
    }
  }
}

void Streamer::stream_entry(const TappedPage& page, std::size_t position) try {
  const ct::TimestampedEntry entry = ct::parse_leaf(page.leaves[position]);
  if (!sent_) sent_.emplace(remembered_certificates);
  // A precertificate's bytes are never those of its final certificate.
  if (!sent_->insert(model::ByteReader{model::view(model::sha256({entry.der}))}.number(8))) return;
  const bool wants_details = streams_.lite->has_clients() || streams_.full->has_clients();
  const ct::Submission submission = wants_details ? submission_of(page, position) : ct::Submission{};
  EntryMessages messages{page.log, page.first_index + position, entry, submission.precertificate};
  if (streams_.domains_only->has_clients()) streams_.domains_only->add(messages.domains_only());
  if (streams_.lite->has_clients()) streams_.lite->add(messages.lite());
  if (streams_.full->has_clients()) streams_.full->add(messages.full(issuers_.chain_of(submission)));
} catch (const model::Malformed&) {  // NOLINT(bugprone-empty-catch): the CT lane has made it a dead letter
}

}  // namespace weir::web
