#include <gmock/gmock.h>

#include "support/property.hpp"
#include "support/scratch.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/text.hpp"
#include "weir/watch/rules.hpp"

namespace weir::watch {
namespace {

using testing::Contains;
using testing::HasSubstr;

RuleSettings settings_for(const std::vector<std::string>& brands, std::string_view domains = "") {
  RuleSettings settings{.domains = parse_items(domains, "")};
  for (const std::string& brand : brands) settings.brands.push_back({.spellings = {parse_brand(brand)}});
  add_brand_domains(settings);
  return settings;
}

model::Suspect suspect(const Rules& rules, std::string_view name) {
  const std::vector<model::Suspect> found = rules.find_suspects(std::vector{model::to_ascii_name(name).value()});
  return found.empty() ? model::Suspect{} : found.front();
}

TEST(Lookalikes, EachTechniqueIsNamedAndScored) {
  const Rules rules{settings_for({"Vzor Bank", "examplebank"}, ".vzorbank.cz")};
  for (const auto& [name, score, reason] : std::initializer_list<std::tuple<const char*, int, const char*>>{
           {"vzorbnak.test", 55, "vzorbnak is a misspelling of vzorbank"},
           {"exampelbank.test", 70, "misspelling of examplebank"},
           {"vz0rbank.test", 75, "characters that look alike"},
           {"exarnplebank.test", 75, "characters that look alike"},
           {"vzоrbаnk.test", 85, "only look like"},
           {"vzórbank.test", 85, "only look like"},
           {"vzorbank-overeni.test", 80, "the lure word overeni"},
           {"l0ginvzorbank.test", 80, "the lure word login"},
           {"vzorbank-přihlášení.test", 80, "the lure word prihlaseni"},
           {"vzorbank.cz.evil.test", 85, "embeds our domain vzorbank.cz"},
           {"vzorbank-cz.test", 85, "embeds our domain vzorbank.cz"},
           {"vzorbankcz.test", 85, "embeds our domain vzorbank.cz"},
           {"www-vzorbank.test", 80, "the lure word www"},
           {"www.vzorbank.test", 70, "under the suffix test"},
           {"*.vzorbank.top", 80, "often abused"},
           {"vzor.bank.evil.test", 70, "split across labels"},
           {"vzorbank.evil.test", 45, "in a subdomain"},
           {"vzrobank-login.github.io", 90, "anyone can get a name under github.io"},
       }) {
    const model::Suspect found = suspect(rules, name);
    EXPECT_EQ(found.score, score) << name;
    EXPECT_THAT(found.reasons, Contains(HasSubstr(reason))) << name;
  }
}

TEST(Lookalikes, OursAreJudgedOnLabelBoundaries) {
  const Rules rules{settings_for({"vzorbank"}, ".vzorbank.cz\nwww.vzorbank.example\nvzorbank.provider.test")};
  for (const char* name : {"vzorbank.cz", "vzorbank-login.vzorbank.cz", "mail.vzorbank.example", "*.vzorbank.example",
                           "vzorbank.provider.test"}) {
    EXPECT_EQ(suspect(rules, name).score, 0) << name;
  }
  for (const char* name : {"mojevzorbank.cz", "vzorbank.cz.test", "vzorbank-login.provider.test"})
    EXPECT_GE(suspect(rules, name).score, 70) << name;
}

TEST(Lookalikes, WatchingOneHostOfABrandsDomainWatchesTheDomainButNotAProvider) {
  const Rules rules{settings_for({"vzorbank", "exb"}, "www.vzorbank.cz\nwww.exb.com\nvzorbank.provider.test")};
  EXPECT_TRUE(rules.watchlist().owns("login.vzorbank.cz"));
  EXPECT_TRUE(rules.watchlist().owns("mail.exb.com"));
  EXPECT_FALSE(rules.watchlist().owns("other.provider.test"));
}

TEST(Lookalikes, TheSubjectIsTheShortestNameThatContainsTheImitation) {
  const Rules rules{settings_for({"vzorbank"}, ".vzorbank.cz")};
  for (const auto& [name, subject] : std::initializer_list<std::pair<const char*, const char*>>{
           {"www.vzorbank-login.top", "vzorbank-login.top"},
           {"login.vzorbank-sso.provider.example", "vzorbank-sso.provider.example"},
           {"*.vzorbank.eu.provider.example", "vzorbank.eu.provider.example"},
           {"a.vzor.bank.evil.test", "vzor.bank.evil.test"},
           {"a.vzorbank.cz.evil.test", "vzorbank.cz.evil.test"},
           {"vzorbank.cz.vzorbnak.test", "vzorbnak.test"},
           {"ž.vzórbank.evil.test", "xn--vzrbank-m0a.evil.test"}}) {
    EXPECT_EQ(suspect(rules, name).subject, subject);
  }
}

TEST(Lookalikes, ShortBrandsAndWordsNeedContext) {
  const Rules rules{settings_for({"kb", "ing", "apple", "george", "airbank", "vzrb"}, ".kb.cz")};
  for (const char* name : {"kb.vendor.test", "zkb.test", "accounting.test", "apple-orchard.test",
                           "pineapple-login.test", "ample-login.test", "georgetown.test", "george-smith.test",
                           "fairbanks.test", "vzrd.test", "avzrba.test", "kb.cz.edgekey.net"}) {
    EXPECT_EQ(suspect(rules, name).score, 0) << name;
  }
  for (const char* name : {"kb-prihlaseni.test", "mojekb.test", "kb.cz.evil.test", "apple-verify.test",
                           "appleid-login.test", "app1e-login.test", "george-overeni.test", "vzrb-login.test"}) {
    EXPECT_GE(suspect(rules, name).score, 70) << name;
  }
}

TEST(Lookalikes, ABrandHasAliasesStrictnessAndExceptions) {
  const Rules rules{
      {.brands = {{.spellings = {"vzorbank", "vzorpay"}, .exceptions = {"vzorbank.partner.test", "vzorbanket"}},
                  {.spellings = {"examplebank"}, .strictness = Strictness::strict},
                  {.spellings = {"apple"}, .strictness = Strictness::loose}},
       .lures = {"nitro"}}};
  for (const char* name : {"vzorpay.test", "examplebank-nitro.test", "pineapple.test"})
    EXPECT_GT(suspect(rules, name).score, 0) << name;
  for (const char* name : {"a.vzorbank.partner.test", "vzorbanket.test", "examplebank-news.test", "exampelbank.test"})
    EXPECT_EQ(suspect(rules, name).score, 0) << name;
}

TEST(Lookalikes, ACertificateGivesTheStrongestForEachSubject) {
  const Rules rules{settings_for({"vzorbank"})};
  const auto found = rules.find_suspects(std::vector<std::string>{"vzorbank.a.co.uk", "login.vzorbank.a.co.uk",
                                                                  "vzorbank.github.io", "vzorbank2.github.io"});
  EXPECT_THAT(found, testing::ElementsAre(testing::Field(&model::Suspect::name, "login.vzorbank.a.co.uk"),
                                          testing::Field(&model::Suspect::subject, "vzorbank.github.io"),
                                          testing::Field(&model::Suspect::subject, "vzorbank2.github.io")));
}

TEST(Lookalikes, ABrandMayBeTypedAsPeopleWriteIt) {
  for (const char* written :
       {"Vzor Bank", "VZOR-BANK", "vzorbank.cz", "www.vzorbank.co.uk", " Vzór Bank ", "Vzor Bank, a.s."})
    EXPECT_EQ(parse_brand(written), "vzorbank");
  for (const char* written : {"", "x", "one,two", "*bank*"})
    EXPECT_THROW(std::ignore = parse_brand(written), InvalidItem) << written;
  const Rules rules{settings_for({"пример", "例子银行"})};
  EXPECT_GT(suspect(rules, "пример-login.test").score, 0);
  EXPECT_GT(suspect(rules, "例子银行.test").score, 0);
}

TEST(Lookalikes, TheIndexLosesNoSingleEdit) {
  test::expect_property(200, [] {
    const auto letter = [] { return static_cast<char>(test::pick<int>('a', 'z')); };
    // No English word begins so.
    std::string brand = "zq";
    for (int more = test::pick(4, 18); more > 0; --more) brand += letter();
    const Rules rules{settings_for({brand})};
    for (std::size_t i = 1; i < brand.size(); ++i) {
      std::string swapped = brand;
      std::swap(swapped[i - 1], swapped[i]);
      for (const std::string& typo :
           {swapped, std::string{brand}.erase(i, 1), std::string{brand}.insert(i, 1, letter()),
            std::string{brand}.replace(i, 1, 1, letter())}) {
        RC_LOG() << brand << ' ' << typo << '\n';
        RC_ASSERT(suspect(rules, typo + ".test").score > 0);
      }
    }
  });
}

TEST(Lookalikes, AnyBytesAreSafe) {
  const Rules rules{settings_for({"vzorbank", "kb", std::string(30, 'a') + std::string(33, 'b')}, ".vzorbank.cz")};
  test::expect_property(2000, [&] {
    constexpr std::array pieces{"vzorbank", "vzrobank",
                                "kb",       ".",
                                "..",       "-",
                                "*",        "?",
                                "xn--",     "xn--vzrbank-m0a",
                                "login",    "cz",
                                "co.uk",    "1",
                                "\x7f",     "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"};
    std::string name;
    for (int count = test::pick(1, 25); count > 0; --count)
      name += pieces.at(test::pick<std::size_t>(0, pieces.size() - 1));
    for (const model::Suspect& found : rules.find_suspects(std::vector{name}))
      RC_ASSERT(found.score > 0 && found.score <= 100 && !found.subject.empty());
  });
}

TEST(Patterns, AreRe2AndSurviveStorage) {
  RuleSettings stored = settings_for({"vzorbank"});
  stored.patterns = {"nothing", R"(^VPN\d*\.example-)"};
  RuleSettings settings;
  settings.add_searches(stored.searches());
  const Rules rules{settings};
  EXPECT_EQ(suspect(rules, "vpn7.example-corp.test").subject, "vpn7.example-corp.test");
  EXPECT_EQ(suspect(rules, "avpn.example-corp.test").score, 0);
  EXPECT_EQ(suspect(rules, "vzorbank.test").kind, "lookalike");
  for (const char* pattern : {"(a", "(a)\\1", "", "a|"})
    EXPECT_THROW(validate_pattern(pattern), InvalidItem) << pattern;
}

TEST(NameRecordings, RecallAndFalseHitsAreWithinTheirTargets) {
  const auto folder = test::recordings() / "names";
  if (!exists(folder)) GTEST_SKIP() << "no lists at " << folder;
  const Rules rules{settings_for({"discord", "steamcommunity", "steampowered"},
                                 ".discord.com\n.discord.gg\n.discord.media\n.discordapp.com\n.discordapp.net\n."
                                 "steamcommunity.com\n.steampowered.com")};
  const auto scores = [&](std::initializer_list<const char*> files) {
    std::vector<int> all;
    for (const char* file : files) {
      const std::string text = test::slurp(folder / file);
      for (std::string_view rest = text; !rest.empty();)
        all.push_back(suspect(rules, model::take_until(rest, '\n')).score);
    }
    return all;
  };
  const auto from = [](const std::vector<int>& all, int least) {
    return std::ranges::count_if(all, [&](int score) { return score >= least; });
  };
  const std::vector<int> phishing = scores({"phish_discord_steam.txt"});
  const std::vector<int> benign =
      scores({"benign_banks.txt", "benign_opendns_domains.txt", "benign_umbrella_hosts.txt"});
  EXPECT_GE(100 * from(phishing, 1), 55 * std::ssize(phishing));
  EXPECT_LE(1'000'000 * from(benign, 1), 50 * std::ssize(benign));
  EXPECT_LE(from(benign, 70), 1);
}

}  // namespace
}  // namespace weir::watch
