#include "weir/lanes/alert_service.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/model/bytes.hpp"
#include "weir/model/json.hpp"
#include "weir/model/text.hpp"

namespace weir::lanes {
namespace {

using namespace std::chrono_literals;
using model::Job;
using sources::FailureKind;

/// Null unless `text` is JSON.
model::Json parse_error_body(const std::string& text) try {
  return model::parse_json(text);
} catch (const model::Malformed&) {
  return {};
}

/// Discord gives its pause in the body.
std::optional<runtime::Duration> read_retry_after(model::Field body) {
  const model::Json& seconds = body["retry_after"].json();
  if (!seconds.is_number()) return std::nullopt;
  return std::chrono::ceil<runtime::Duration>(
      std::chrono::duration<double>{std::clamp(seconds.get<double>(), 0.0, 86'400.0)});
}

class AlertService final : public sources::Service {
 public:
  AlertService(alerts::Target target, sources::Profile settings)
      : Service{std::move(settings)}, target_{std::move(target)} {}

  [[nodiscard]] Job interpret(const std::string& /*query*/, const std::string& /*kind*/) const override {
    throw std::invalid_argument{"it is an alert target"};
  }

  [[nodiscard]] net::Request request(const Job& job) const override {
    return alerts::request_for(target_, model::deserialize_ordered_json(job.cursor), std::chrono::system_clock::now());
  }

  [[nodiscard]] std::optional<sources::Verdict> perform_locally(const Job& job) const override try {
    if (target_.kind != alerts::Kind::jsonl) return std::nullopt;
    alerts::append_lines(target_.path, model::deserialize_ordered_json(job.cursor));
    return sources::Verdict{};
  } catch (const std::system_error& error) {
    return std::unexpected{sources::CallFailure{.error = error.what()}};
  }

  /// A receiver that is being deployed or set up says 400, 401 or 404 to everything, so those are outages.
  [[nodiscard]] sources::Verdict classify(const Job& /*job*/, const net::Response& response) const override {
    const unsigned status = response.status;
    if (status / 100 == 2) return {};
    const model::Json body = parse_error_body(response.body);
    sources::CallFailure failure{.kind = status == 429 ? FailureKind::throttled : FailureKind::outage,
                                 .error = fmt::format("HTTP {}{}", status,
                                                      target_.kind == alerts::Kind::discord && body.is_object()
                                                          ? describe_discord_error(model::Field{body})
                                                          : error_code_in(response.body)),
                                 .pause = net::retry_after(response.headers, std::chrono::system_clock::now())};
    if (status == 413) failure.kind = FailureKind::bad_input;
    if (status == 429) failure.pause = std::max(failure.pause, read_retry_after(model::Field{body}));
    // Discord restricts a client that keeps posting to a deleted webhook.
    if (status == 404 && target_.kind == alerts::Kind::discord) failure.kind = FailureKind::bad_credentials;
    return std::unexpected{std::move(failure)};
  }

  [[nodiscard]] model::Observation read(const Job& /*job*/, const net::Response& /*response*/) const override {
    return {};
  }

 private:
  /// Such as Slack's "channel_is_archived". Any other text may repeat the URL, which is a secret.
  [[nodiscard]] std::string error_code_in(const std::string& body) const {
    constexpr std::size_t longest = 40;
    const bool is_code =
        body.size() <= longest && body.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
    return is_code && !target_.url.contains(body) ? ": " + body : "";
  }

  /// Empty if the message repeats the URL's last segment, which is the secret.
  [[nodiscard]] std::string describe_discord_error(model::Field body) const {
    const std::string message = body["message"].text();
    const std::string path = target_.url.substr(0, target_.url.find('?'));
    const std::size_t end = path.find_last_not_of('/') + 1;
    const std::size_t begin = path.rfind('/', end - 1) + 1;
    return message.empty() || message.contains(path.substr(begin, end - begin)) ? ""
                                                                                : ": " + model::printable(message, 200);
  }

  alerts::Target target_;
};

}  // namespace

sources::Profile profile_for(const alerts::Target& target) {
  sources::Profile profile{.name = target.name,
                           .allowance = {.rate = {target.is_chat() ? 1U : 20U, 1s}},
                           .max_requests = 1,
                           .outbound = true};
  profile.breaker.max_cooldown = 1min;
  return profile;
}

std::shared_ptr<sources::Service> make_alert_service(alerts::Target target, sources::Profile profile) {
  return std::make_shared<AlertService>(std::move(target), std::move(profile));
}

Job job_for(const alerts::Target& target, const alerts::Message& message, model::AlertQueue queue) {
  const int score = message.contains("finding") ? message["finding"].at("score").get<int>() : 0;
  // A watched job never expires.
  return {.question = {.source = target.name, .kind = "message", .subject = message.at("id")},
          .priority = (std::to_underlying(queue) * model::alert_queue_priority_step) + score,
          .watched = true,
          .cursor = model::serialize_json(message)};
}

}  // namespace weir::lanes
