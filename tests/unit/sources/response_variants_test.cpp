#include <algorithm>

#include <gmock/gmock.h>

#include "weir/sources/services.hpp"

namespace weir::sources {
namespace {

using testing::HasSubstr;

/// Responses in the less common forms that real services use.
class ResponseVariants : public testing::Test {
 protected:
  [[nodiscard]] const Service& get_service(const std::string& name) const {
    return **std::ranges::find(services_, name, &Service::name);
  }

  [[nodiscard]] model::Reply classify_rdap(unsigned status, const std::string& body) const {
    return to_reply(
        get_service("rdap").classify({.question = {"rdap", "domain", "quota.test"}}, {.status = status, .body = body}));
  }

  [[nodiscard]] model::Observation read_body(const model::Question& question, const std::string& body) const {
    return get_service(question.source).read({.question = question}, {.body = body});
  }

 private:
  decltype(make_services()) services_ = make_services();
};

TEST_F(ResponseVariants, RdapsNotFoundIsAnAnswerUnlessItIsHtml) {
  EXPECT_EQ(classify_rdap(404, "Not Found"), model::Reply::answer);
  EXPECT_EQ(classify_rdap(404, ""), model::Reply::answer);
  EXPECT_EQ(classify_rdap(404, "\n<html>Not Found</html>"), model::Reply::outage);
}

TEST_F(ResponseVariants, RdapsThrottlingIsRecognisedUnderOtherStatuses) {
  EXPECT_EQ(classify_rdap(422, R"({"description": ["Slow down: you query too fast"]})"), model::Reply::throttled);
  EXPECT_EQ(classify_rdap(400, "Rate Limit reached"), model::Reply::throttled);
  EXPECT_EQ(classify_rdap(422, R"({"title": "Invalid name QUOTA.test"})"), model::Reply::bad_input);
}

TEST_F(ResponseVariants, ARegistrarsNameMayBeItsOrganisation) {
  for (const std::string organisation : {R"("Names Ltd")", R"(["Names Ltd", "Sales"])"}) {
    const std::string body = R"({"ldhName": "a.test", "entities": [{"handle": "7", "roles": ["registrar"],
      "vcardArray": ["vcard", [["fn", {}, "text", ""], ["org", {}, "text", )" +
                             organisation + "]]]}]}";
    EXPECT_THAT(read_body({"rdap", "domain", "a.test"}, body).summary, HasSubstr(R"("registrar":"Names Ltd")"));
  }
}

TEST_F(ResponseVariants, ASeatMayBeInAnotherRegistersData) {
  const model::Observation observation = read_body({"ares", "company", "99000024"}, R"({
    "ico": "99000024", "obchodniJmeno": "Spolek", "dalsiUdaje": [{"sidlo": [
      {"primarniZaznam": false, "sidlo": {"textovaAdresa": "Old 1"}},
      {"primarniZaznam": true, "sidlo": {"textovaAdresa": "New 2"}}]}]})");
  EXPECT_THAT(observation.summary, HasSubstr(R"("seat":"New 2")"));
  EXPECT_THAT(observation.facts, testing::Contains(testing::Field(&model::Fact::what, "seat")));
}

TEST_F(ResponseVariants, ShodansWildcardRecordsAreListed) {
  const model::Observation observation = read_body({"shodan", "subdomains", "a.test"}, R"({"data": [
    {"subdomain": "*", "type": "A", "value": "192.0.2.2"}, {"subdomain": "*.dev", "type": "CNAME", "value": "b.test"}]})");
  EXPECT_THAT(observation.summary, testing::AllOf(HasSubstr(R"("*.a.test")"), HasSubstr(R"("*.dev.a.test")")));
}

}  // namespace
}  // namespace weir::sources
