#include "weir/model/certificate.hpp"

#include <gmock/gmock.h>

#include "sim/certificates.hpp"
#include "support/property.hpp"
#include "weir/model/text.hpp"

namespace weir::model {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

Certificate describe(const TbsCertificate& tbs) {
  CertificateNames found;
  tbs.read_names(found);
  return tbs.describe(found.names);
}

std::vector<std::string> names_of(const sim::Issuance& issuance) {
  return describe(TbsCertificate{issuance.tbs()}).names;
}

TEST(Certificate, APrecertificateAndItsCertificateAreOneIssuance) {
  const sim::Issuance issuance{.number = 7, .names = {"a.example"}};
  const Hash expected = sha256({issuance.tbs()});
  EXPECT_EQ(describe(TbsCertificate{issuance.tbs()}).tbs_sha256, expected);
  EXPECT_EQ(describe(TbsCertificate::of_certificate(issuance.precertificate())).tbs_sha256, expected);
  EXPECT_EQ(describe(TbsCertificate::of_certificate(issuance.certificate())).tbs_sha256, expected);
}

TEST(Certificate, HasItsIssuerAndValidity) {
  const Certificate certificate = describe(TbsCertificate{sim::Issuance{}.tbs()});
  EXPECT_EQ(certificate.issuer, "C=ZZ, O=Simulated Trust, CN=S1");
  EXPECT_EQ(certificate.not_before, 1'798'761'600);
  EXPECT_EQ(certificate.not_after, 2500848000);  // 2049-04-01
}

TEST(Certificate, NamesAreLowerCaseAsciiWithoutRepeats) {
  EXPECT_THAT(
      names_of({.common_name = "A.example", .names = {"A.Example.", " b.example ", "*.C.example", "háčky.example"}}),
      ElementsAre("a.example", "b.example", "*.c.example", "xn--hky-ela4t.example"));
}

TEST(Certificate, ACommonNameCountsOnlyIfItIsAHostName) {
  EXPECT_THAT(names_of({.common_name = "only.example"}), ElementsAre("only.example"));
  EXPECT_THAT(names_of({.common_name = "https://only.example/path"}), ElementsAre("only.example"));
  for (const char* other : {"Example Corp. Ltd", "R3", "192.0.2.1", "ops@example.com"}) {
    EXPECT_THAT(names_of({.common_name = other}), testing::IsEmpty()) << other;
  }
}

TEST(Certificate, ANameWithANulCountsWholeAndCut) {
  EXPECT_THAT(names_of({.names = {"bank.example\0.evil.test"s}}), ElementsAre("bank.?.evil.test", "bank.example"));
}

TEST(Certificate, AnUnreadableLabelCouldBeAnyLabel) {
  EXPECT_THAT(names_of({.names = {"\xff\xfe.a.example", "\x1b[2J.b.example"}}),
              ElementsAre("?.a.example", "?.b.example"));
}

TEST(Certificate, NamesBeforeDamageAreKeptAndTheDamageIsReported) {
  std::string tbs = sim::Issuance{.common_name = "cn.example", .names = {"first.example", "second.example"}}.tbs();
  tbs[tbs.find("second.example") - 1] = 0x7f;
  CertificateNames found;
  TbsCertificate{tbs}.read_names(found);
  EXPECT_THAT(found.names, ElementsAre("first.example", "cn.example"));
  EXPECT_THAT(found.damage, testing::StartsWith("alternative names"));
}

TEST(Certificate, AnyCorruptionGivesStorableTextOrAClearRefusal) {
  test::expect_property(3000, [] {
    std::string tbs = sim::Population{}.issuance(1).tbs();
    for (int i = test::pick(1, 8); i > 0; --i)
      tbs[test::pick<std::size_t>(0, tbs.size() - 1)] = static_cast<char>(test::pick(0, 255));
    try {
      const Certificate certificate = describe(TbsCertificate{tbs});
      RC_ASSERT(certificate.issuer == printable(certificate.issuer));
      for (const std::string& name : certificate.names) RC_ASSERT(is_ascii(name) && name == printable(name));
    } catch (const Malformed& error) {
      RC_ASSERT(std::string_view{error.what()}.starts_with("a DER element"));
    }
  });
}

TEST(Printable, NeutralisesControlsAndBadBytesAndCutsOnACharacter) {
  EXPECT_EQ(printable("a\x1b[0m\n\u202e\u202c\xffž\0"s), "a\\u001b[0m\\u000a\\u202e\\u202c\uFFFDž\\u0000");
  EXPECT_EQ(printable("žžžž", 3), "žž…");
}

}  // namespace
}  // namespace weir::model
