#include "weir/alerts/messages.hpp"

#include <algorithm>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace weir::alerts {
namespace {

using namespace std::chrono_literals;

constexpr int format_version = 1;
/// Many receivers refuse a body of over 100 kB.
constexpr std::int64_t alerts_in_a_batch = 100;
constexpr std::size_t longest_list = 50;
constexpr std::int64_t alerts_named_in_chat = 10;

Message single(const Message& alert, bool urgent) {
  Message message{{"version", format_version}, {"type", "finding"}, {"urgent", urgent}};
  message.update(alert);
  return message;
}

void shorten(Message& finding, bool to_the_gist) {
  Message kept;
  for (const auto& [name, value] : finding.get_ref<Message::object_t&>()) {
    constexpr std::array gist{"id", "kind", "subject", "score", "status", "reasons", "first_seen"};
    if (to_the_gist && !std::ranges::contains(gist, name)) continue;
    kept[name] =
        value.is_array() && value.size() > longest_list ? Message(value.begin(), value.begin() + longest_list) : value;
  }
  finding = std::move(kept);
}

}  // namespace

model::Packing plan_digest(const Target& target, model::AlertQueue queue, bool urgent) {
  // A program is sent every alert, and people the most severe and a count.
  return {.urgent = urgent,
          .queue = queue,
          .digest = true,
          .taken = target.is_chat() ? INT64_MAX : alerts_in_a_batch,
          .described = target.is_chat() ? alerts_named_in_chat : alerts_in_a_batch};
}

std::optional<model::Packing> plan_for(const Target& target, const model::Backlog& backlog, bool hurry) {
  if (backlog.busy) return std::nullopt;
  if (backlog.urgent > 0) {
    if (target.kind == Kind::jsonl) return plan_digest(target, backlog.queue, true);
    // The longer a storm lasts, the rarer its digests.
    const auto pause = std::min<std::chrono::seconds>(backlog.digests * 1min, target.is_chat() ? 600s : 10s);
    const bool paused = backlog.since_digest && *backlog.since_digest < pause;
    if (!paused && backlog.singles + backlog.urgent <= target.burst)
      return model::Packing{.queue = backlog.queue, .taken = backlog.urgent, .described = backlog.urgent};
    if (!paused || hurry || (!target.is_chat() && backlog.urgent >= alerts_in_a_batch))
      return plan_digest(target, backlog.queue, true);
  }
  if (backlog.quiet_for && *backlog.quiet_for >= target.digest_interval)
    return plan_digest(target, backlog.queue, false);
  return std::nullopt;
}

std::vector<Message> compose(const Target& target, const model::Packing& plan, const model::OrderedJson& packed) {
  if (packed.at("alerts").empty()) return {};
  Message digest{{"version", format_version}, {"type", "digest"}, {"urgent", plan.urgent}};
  digest.update(packed);
  for (Message& alert : digest["alerts"]) shorten(alert["finding"], plan.digest && target.kind != Kind::jsonl);
  return plan.digest ? std::vector<Message>(1, digest) : singles_in(digest);
}

std::vector<Message> singles_in(const Message& message) {
  if (message.at("type") != "digest") return std::vector<Message>(1, message);
  std::vector<Message> singles;
  for (const Message& alert : message.at("alerts")) singles.push_back(single(alert, message.at("urgent")));
  return singles;
}

Message make_retraction_message(const model::OrderedJson& packed) {
  Message message{{"version", format_version}, {"type", "retraction"}, {"urgent", true}};
  message.update(packed);
  for (Message& alert : message["alerts"]) shorten(alert["finding"], true);
  return message;
}

Message make_unstored_message(const model::Finding& finding) {
  const std::string now = fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)));
  return single({{"id", to_string(boost::uuids::random_generator{}())},
                 {"raised_at", now},
                 {"finding",
                  {{"id", 0},
                   {"kind", finding.kind},
                   {"subject", finding.subject},
                   {"score", finding.score},
                   {"status", "new"},
                   {"reasons", finding.reasons},
                   {"first_seen", now},
                   {"last_seen", now}}}},
                true);
}

Message sample_message() {
  Message message = make_unstored_message({.kind = "lookalike",
                                           .subject = "examplebank-login.example",
                                           .score = 80,
                                           .reasons = {"this is a test, sent by weir alerts test; nothing was found"}});
  message["type"] = "test";
  return message;
}

}  // namespace weir::alerts
