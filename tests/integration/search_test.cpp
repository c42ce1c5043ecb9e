#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/watch_deployment.hpp"
#include "weir/operations/operations.hpp"

namespace weir::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Search : public WatchDeployment {
 protected:
  /// The first name of each certificate.
  std::vector<std::string> found(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "search");
    const json result = json_of(arguments);
    std::vector<std::string> names;
    for (const json& certificate : result["certificates"]) names.push_back(certificate["names"][0]);
    return names;
  }

  /// `names` is an expression in n.
  void store(int first, int last, const std::string& names) {
    db.execute(fmt::format(R"(
      INSERT INTO weir.certificates SELECT sha256(n::text::bytea), {}, 'CN=CA ' || n % 7, '', '',
        to_timestamp(n % 3), NULL, to_timestamp(n / 500) FROM generate_series({}, {}) n)",
                           names, first, last));
  }

  /// The hashes on all pages. `meanwhile` runs after each.
  std::multiset<std::string> page_through(
      operations::SearchQuery query, const std::function<void()>& meanwhile = [] {}) {
    std::multiset<std::string> hashes;
    for (store::Report page; page.is_null() || !page["next"].is_null(); meanwhile()) {
      if (!page.is_null()) query.cursor = page["next"];
      db.transact([&](store::Transaction& transaction) { page = operations::search(transaction, query); });
      for (const store::Report& certificate : page["certificates"]) hashes.insert(certificate["tbs_sha256"]);
    }
    return hashes;
  }

  Strings hashes_where(const std::string& condition) {
    return db.column("SELECT encode(tbs_sha256, 'hex') FROM weir.certificates WHERE " + condition);
  }
};

TEST_F(Search, FindsByNameTreeSubstringFingerprintAndIssuer) {
  watch("", {{"ct", "archive = true"}});
  issue({.names = {"shop.test", "www.shop.test"}});
  issue({.names = {"*.shop.test"}});
  issue({.names = {"a.b.shop.test"}, .authority = "Rare Trust"});
  issue({.names = {"workshop.test"}});
  issue({.names = {"xn--bcher-kva.test"}});
  const sim::Issuance known{.number = 7'000'000, .names = {"known.test"}};
  log.add(known, false);
  poll();

  for (const char* tree : {"shop.test", ".SHOP.test.", "*.shop.test", "%.shop.test", "hxxps://shop[.]test/login"}) {
    EXPECT_THAT(found({tree}), ElementsAre("shop.test", "*.shop.test", "a.b.shop.test")) << tree;
  }
  EXPECT_THAT(found({"www.shop.test", "--by", "name"}), ElementsAre("shop.test", "*.shop.test"));
  EXPECT_THAT(found({"b.shop.test", "--by", "name"}), ElementsAre("*.shop.test"));
  EXPECT_THAT(found({"bücher.test"}), ElementsAre("xn--bcher-kva.test"));
  EXPECT_THAT(found({"KSHO"}), ElementsAre("workshop.test"));
  EXPECT_THAT(found({"%", "--by", "substring"}), IsEmpty());
  EXPECT_THAT(found({"rare", "trust", "--by", "issuer"}), ElementsAre("a.b.shop.test"));
  for (const std::string& part : {known.certificate(), known.tbs()}) {
    const model::Hash hash = model::sha256({part});
    const std::vector<unsigned char> bytes(hash.begin(), hash.end());
    EXPECT_THAT(found({fmt::format("SHA256 Fingerprint={:02X}", fmt::join(bytes, ":"))}), ElementsAre("known.test"));
  }
  EXPECT_THAT(weir({"search", std::string(40, 'a'), "--by", "fingerprint"}).err, HasSubstr("SHA-1 is not stored"));
  EXPECT_THAT(weir({"search", "shop.test", "--limit", "2"}).err, HasSubstr("there are more"));
  EXPECT_EQ(weir({"search", "shop.test", "--limit", "3"}).err, "");
}

TEST_F(Search, FindsEntitiesAndWhatCrtShKnows) {
  services.crtsh.put({.names = {"old.vzorbank.example"}, .issuer = "CN=Old", .serial_hex = "01"});
  services.ares.put({.ico = "99000024", .name = "PŘÍKLAD a.s."});
  watch("companies = ['99000024']", {{"crtsh", ""}, {"ares", ""}});
  issue({.names = {"www.vzorbank.example"}});
  poll();
  const json tree = json_of({"search", "vzorbank.example"});
  EXPECT_EQ(tree["certificates"].at(0)["source"], "crtsh");
  for (const json& certificate : tree["certificates"]) EXPECT_TRUE(certificate["finding"].is_number());
  EXPECT_EQ(tree["entities"].at(0)["key"], "vzorbank.example");
  for (const char* name : {"příklad a", "priklad a"})
    EXPECT_EQ(json_of({"search", name})["entities"].at(0)["key"], "99000024");
}

TEST_F(Search, PagesGiveEachCertificateOnceWhileOthersArrive) {
  store(1, 90, "ARRAY['b' || n % 4 || '.tree.test', 'a.tree.test', '*.tree.test', 'other.test']");
  store(91, 120, "ARRAY['*.tree.test']");
  const Strings all = hashes_where("true");
  int arrivals = 1000;
  for (const auto& [by, text] : std::map<std::string, std::string>{
           {"tree", "tree.test"}, {"name", "a.tree.test"}, {"substring", "ee.te"}, {"issuer", "ca"}}) {
    const auto hashes = page_through({.text = text, .by = by, .limit = 15}, [&] {
      ++arrivals;
      store(arrivals, arrivals, "ARRAY['a.tree.test']");
    });
    EXPECT_THAT(hashes, testing::IsSupersetOf(all)) << by;
    EXPECT_EQ(Strings(hashes.begin(), hashes.end()).size(), hashes.size()) << by;
  }
}

TEST_F(Search, ASubstringIsFoundInEveryStretchOfALargeArchive) {
  store(1, 120'000, "ARRAY[CASE n % 499 WHEN 0 THEN 'needle' ELSE 'hay' END || n || '.test']");
  EXPECT_THAT(page_through({.text = "needle", .limit = 1000}),
              testing::ElementsAreArray(hashes_where("names[1] LIKE 'needle%'")));
  EXPECT_THAT(found({"hay1.", "--by", "substring"}), ElementsAre("hay1.test"));
}

TEST_F(Search, ACertificateThatIsDeletedTakesItsNamesAlong) {
  store(1, 10, "ARRAY['a' || n || '.test', 'b.test', repeat(md5(n::text), 200)]");
  db.execute("DELETE FROM weir.certificates WHERE names[1] <> 'a1.test'");
  EXPECT_EQ(rows("certificate_names"), 3);
}

}  // namespace
}  // namespace weir::test
