#include <gmock/gmock.h>

#include "weir/model/bytes.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/json.hpp"

namespace weir::model {
namespace {

using testing::ElementsAre;

TEST(Json, WhatPostgresWouldRefuseIsReplaced) {
  EXPECT_EQ(parse_json(R"(["a\ud800b", "\udc00", "\u0000", "\ud83d\ude00", "\\u0000"])"),
            Json({"a\uFFFDb", "\uFFFD", "\uFFFD", "\U0001F600", "\\u0000"}));
  EXPECT_EQ(parse_json("\"\xff\""), "\uFFFD");
  EXPECT_EQ(parse_json("[340282366920938463463374607431768211455, 7]"),
            Json({"340282366920938463463374607431768211455", 7}));
}

TEST(Json, WhatIsCutOrTooDeepIsRefused) {
  EXPECT_THROW(std::ignore = parse_json(R"({"a": [1, )"), Malformed);
  EXPECT_THROW(std::ignore = parse_json(std::string(100'000, '[') + std::string(100'000, ']')), Malformed);
}

TEST(Json, AFieldMayChangeItsType) {
  const Json value = parse_json(R"({"port": "443", "asn": 64500, "one": "a", "many": ["a", 2], "keyed": {"a": 1}})");
  const Field field{value};
  EXPECT_EQ(field["port"].number(), 443);
  EXPECT_EQ(field["asn"].text(), "64500");
  EXPECT_THAT(field["one"].texts(), ElementsAre("a"));
  EXPECT_THAT(field["many"].texts(), ElementsAre("a", "2"));
  EXPECT_THAT(field["keyed"].texts(), ElementsAre("a"));
  EXPECT_FALSE(field["one"]["deeper"]["still"]);
}

TEST(Identifiers, EachHasOneSpelling) {
  EXPECT_EQ(to_domain("WWW.Příklad.example."), "www.xn--pklad-zsa96e.example");
  EXPECT_EQ(to_domain("*.example.com"), std::nullopt);
  EXPECT_EQ(registered_domain("a.b.example.co.uk"), "example.co.uk");
  EXPECT_EQ(to_address("2001:DB8:0::1"), "2001:db8::1");
  EXPECT_EQ(to_network("192.0.2.130/28"), "192.0.2.128/28");
  EXPECT_EQ(to_network("192.0.2.1/32"), "192.0.2.1");
  EXPECT_EQ(to_network("192.0.2.1/33"), std::nullopt);
  EXPECT_EQ(to_company_id("CZ 123 562"), "00123562");
  EXPECT_EQ(to_company_id("123456789"), std::nullopt);
  EXPECT_EQ(fold(" Žluťoučký  KŮŇ, a.s."), "zlutoucky kun a s");
}

}  // namespace
}  // namespace weir::model
