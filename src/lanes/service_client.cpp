#include "weir/lanes/service_client.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>

#include "weir/lanes/service_call.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using model::Reply;

/// Anything shorter is a placeholder, which would match real data by chance.
constexpr std::size_t shortest_real_key = 8;

void redact(std::string& text, const std::string& key) {
  if (key.empty()) return;
  for (const std::string& form : {key, net::escape_query_value(key)}) boost::replace_all(text, form, "[key]");
}

}  // namespace

runtime::Task<Attempt> call_service(net::HttpClient& http, const sources::Service& service, model::Job job) {
  if (auto verdict = service.perform_locally(job)) co_return Attempt{.verdict = std::move(*verdict)};
  const sources::Profile& profile = service.profile;
  const std::string key = profile.api_key.value_or("");
  net::Request request = service.request(job);
  request.timeout = profile.timeout.value_or(request.timeout);
  request.single = !profile.redirects;
  request.headers.insert(request.headers.begin(), {{"User-Agent", profile.user_agent}, {"Accept", "application/json"}});
  Attempt attempt;
  try {
    attempt.response = co_await http.get(std::move(request));
    // Before anything reads the body, so that no message can hold a part of the key either.
    if (key.size() >= shortest_real_key) redact(attempt.response.body, key);
    attempt.verdict = service.classify(job, attempt.response);
  } catch (const net::Error& error) {
    attempt.verdict = std::unexpected{sources::CallFailure{.error = error.what()}};
  }
  if (!attempt.verdict) {
    redact(attempt.verdict.error().error, key);
    redact(attempt.response.body, key);
  }
  // A dead letter then holds the message, and not a reply that may repeat the secret URL.
  if (profile.outbound) attempt.response.body = std::move(job.cursor);
  co_return attempt;
}

Attempt call_and_wait(net::Network& network, const sources::Service& service, const model::Job& job,
                      const std::stop_token& stop) {
  boost::asio::io_context io{1};
  net::HttpClient http{network, io.get_executor()};
  auto pending = boost::asio::co_spawn(io, call_service(http, service, job), boost::asio::use_future);
  while (pending.wait_for(0s) != std::future_status::ready) {
    if (stop.stop_requested()) http.cancel();
    io.run_one_for(100ms);
  }
  if (stop.stop_requested()) throw net::Error{"the call was cancelled"};
  return pending.get();
}

runtime::CallResult result_of(Reply reply) {
  using enum runtime::CallResult;
  if (reply == Reply::outage) return failure;
  return reply == Reply::answer || reply == Reply::bad_input ? success : neutral;
}

void settle(runtime::Meter& meter, const runtime::Meter::Booking& booking, const sources::Verdict& verdict) {
  meter.settle(booking);
  if (is_postponed(verdict)) return;
  if (verdict) return meter.answered(booking.paid);
  const sources::CallFailure& failure = verdict.error();
  switch (failure.kind) {
    using enum sources::FailureKind;
    case bad_input:
      return meter.answered(booking.paid);
    case quota_spent:
      if (booking.paid && !failure.pause) return meter.exhausted(failure.error);
      [[fallthrough]];
    case throttled:
      return meter.throttled(failure.pause, failure.error);
    case bad_credentials:
      return meter.stop(failure.error);
    case outage:
      if (failure.pause) meter.throttled(failure.pause, failure.error);
  }
}

runtime::Duration longest_call(const sources::Service& service) { return service.profile.timeout.value_or(2min); }

runtime::BreakerPolicy breaker_policy(const sources::Service& service) {
  runtime::BreakerPolicy policy = service.profile.breaker;
  policy.probe_timeout = longest_call(service) + 1s;
  return policy;
}

std::string gate_at(const sources::Service& service, const std::string& base_url) {
  return service.name() + ':' + net::Url::parse(base_url).host_header;
}

}  // namespace weir::lanes
