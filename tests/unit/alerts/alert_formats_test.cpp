#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "weir/alerts/messages.hpp"
#include "weir/model/bytes.hpp"

namespace weir::alerts {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

TEST(Chat, OutsideTextBecomesNoMarkupLinkOrMention) {
  const std::string hostile =
      "<!channel> @everyone [a](http://evil.test/x) ``` *b* _c_ ~town www.evil。test &amp; \u202Ee\u202C\n# d";
  Message message = sample_message();
  message["finding"]["subject"] = hostile;
  message["finding"]["issuer"] = hostile;
  message["finding"]["reasons"] = std::vector<std::string>(50, hostile + std::string(5000, '.'));
  const Message digest =
      compose({}, {.digest = true}, {{"id", "d"}, {"count", 9999}, {"alerts", std::vector<Message>(10, message)}})
          .at(0);
  for (const Kind kind : {Kind::slack, Kind::teams, Kind::mattermost, Kind::discord}) {
    for (const Message& sent : {message, digest}) {
      const Message payload = Message::parse(request_for({.kind = kind}, sent, {}).body.value());
      const std::string text = payload.dump();
      EXPECT_THAT(text, HasSubstr("evil[.]test"));
      for (const char* active : {"<", "@", "](", "://", "evil.test", "。", "*b", "_c", "~", "&", "\u202C", "#", " ```"})
        EXPECT_THAT(text, Not(HasSubstr(active)));
      if (kind == Kind::discord) {
        EXPECT_LE(payload["content"].get<std::string>().size(), 2000);
      }
    }
  }
}

TEST(Webhook, IsSignedAsStandardWebhooksSays) {
  const net::Request request = request_for({.secret = signing_key("whsec_" + model::to_base64("key"))}, {{"id", "a"}},
                                           std::chrono::system_clock::from_time_t(1));
  // printf 'a.1.{"id":"a"}' | openssl dgst -sha256 -hmac key -binary | base64
  EXPECT_EQ(net::find_header(request.headers, "webhook-signature"), "v1,wqERIKla0Ih0wir+lFX3F78VtcolYLftAc8mjCBiEaY=");
  EXPECT_EQ(net::find_header(request.headers, "webhook-timestamp"), "1");
}

TEST(Plans, AStormBecomesEverRarerDigests) {
  const Target chat{.kind = Kind::slack};
  EXPECT_FALSE(plan_for(chat, {.urgent = 3, .singles = 7}, false).value().digest);
  EXPECT_TRUE(plan_for(chat, {.urgent = 4, .singles = 7}, false).value().digest);
  EXPECT_FALSE(plan_for(chat, {.urgent = 1, .busy = true}, true));
  EXPECT_FALSE(plan_for(chat, {.urgent = 500, .digests = 3, .since_digest = 179s}, false));
  EXPECT_TRUE(plan_for(chat, {.urgent = 500, .digests = 3, .since_digest = 180s}, false));
  EXPECT_TRUE(plan_for(chat, {.urgent = 500, .digests = 30, .since_digest = 10min}, false));
  EXPECT_FALSE(plan_for(chat, {.quiet_for = 23h}, true));
  EXPECT_FALSE(plan_for(chat, {.quiet_for = 24h}, false).value().urgent);
}

}  // namespace
}  // namespace weir::alerts
