#include "weir/watch/watchlist.hpp"

#include <gmock/gmock.h>

namespace weir::watch {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

bool matches(std::string_view list, std::string_view name) {
  return Watchlist{parse_items(list, "")}.find(name) != nullptr;
}

TEST(Watchlist, ATreeCoversItsRootAndEndsOnLabelBoundaries) {
  for (const char* name : {"example.com", "a.example.com", "a.b.example.com", "*.example.com"}) {
    EXPECT_TRUE(matches(".example.com", name)) << name;
  }
  for (const char* name : {"notexample.com", "example.com.evil.test", "com", "example.org", "*"}) {
    EXPECT_FALSE(matches(".example.com", name)) << name;
  }
}

TEST(Watchlist, AnExactNameIsCoveredByAWildcardInTheCertificate) {
  for (const char* name : {"www.example.com", "*.example.com", "w*.example.com", "?.example.com", "www.?.com"}) {
    EXPECT_TRUE(matches("www.example.com", name)) << name;
  }
  for (const char* name : {"example.com", "a.www.example.com", "*.www.example.com", "*.com", "x*.example.com"}) {
    EXPECT_FALSE(matches("www.example.com", name)) << name;
  }
}

TEST(Watchlist, ABareRegistrableDomainCoversItsTreeUnlessItIsMarkedExact) {
  for (const char* list : {"example.co.uk", "EXAMPLE.CO.UK.", "https://example.co.uk/"})
    EXPECT_TRUE(matches(list, "login.example.co.uk")) << list;
  EXPECT_TRUE(matches("=example.co.uk", "example.co.uk"));
  EXPECT_FALSE(matches("=example.co.uk", "login.example.co.uk"));
  EXPECT_FALSE(matches("co.uk", "example.co.uk"));
  EXPECT_THROW(std::ignore = parse_item("=*.example.com"), InvalidItem);
}

TEST(Watchlist, AWildcardTriesEveryBranch) { EXPECT_TRUE(matches("a.x.test\nb.y.test\nc.z.test", "b.*.test")); }

TEST(Watchlist, ALoneDotIsEverything) { EXPECT_TRUE(matches(".", "anything.test")); }

TEST(Watchlist, SaysWhichNameMatchedAndWhy) {
  const std::vector<std::string> names{"other.test", "*.example.com"};
  const model::Match match = Watchlist{parse_items("www.example.com", "")}.match(names).value();
  EXPECT_EQ(match.name, "*.example.com");
  EXPECT_EQ(match.reason, "*.example.com covers the watched name www.example.com");
}

TEST(WatchItems, AFileSavedOnWindowsReadsLikeACleanOne) {
  EXPECT_EQ(parse_items("\uFEFF.Example.COM  \r\n\r\n   \r\n# ours\r\nHTTPS://user@WWW.example.org:8443/a?b#c\r\n"
                        "Háčky.Example.\r\n\"shop.example.net\";;\r\n*.wild.example # all of it\r\n"
                        "old.example valid_at:now\rmac.example\u00A0",
                        ""),
            parse_items(".example.com\nwww.example.org\nxn--hky-ela4t.example\nshop.example.net\n.wild.example\n"
                        "old.example\nmac.example\n",
                        ""));
}

TEST(WatchItems, AnEntryThatCouldNeverMatchIsRefusedWithItsLine) {
  for (const auto& [entry, cause] :
       std::initializer_list<std::pair<std::string, std::string>>{{"a.example b.example", "one name for each entry"},
                                                                  {"a.example,b.example", "one name for each entry"},
                                                                  {"a..example", "two dots"},
                                                                  {"Domain", "heading"},
                                                                  {"w*.example", "leading dot"},
                                                                  {"ops@example.com", "e-mail"},
                                                                  {"192.0.2.1", "address"},
                                                                  {"h\xe1\xe8ky.example", "UTF-8"},
                                                                  {std::string(64, 'a') + ".example", "63"}}) {
    const std::string text = "fine.example\r\n" + entry;
    EXPECT_THAT([&] { return parse_items(text, "list.txt"); },
                ThrowsMessage<InvalidItem>(testing::AllOf(testing::StartsWith("list.txt:2: "), HasSubstr(cause))));
  }
  EXPECT_THAT(
      [] {
        return parse_items(
            "\xff\xfe"
            "a\0.\0"s,
            "list.txt");
      },
      ThrowsMessage<InvalidItem>(HasSubstr("UTF-16")));
}

}  // namespace
}  // namespace weir::watch
