#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "sim/log.hpp"
#include "weir/sources/ct/log_list.hpp"
#include "weir/sources/ct/rfc6962.hpp"
#include "weir/sources/ct/tiles.hpp"

namespace weir::sources::ct {
namespace {

using model::LogProtocol;
using model::Malformed;
using nlohmann::json;

class TiledFormats : public testing::Test {
 protected:
  TiledFormats() { log.grow(300); }
  std::string get(const std::string& path) { return log.serve(path, {}, false, info.origin).body; }

  sim::Log log{"log", LogProtocol::tiled, {}, {}};
  model::LogInfo info{.id = log.id(), .origin = "log.example/2027", .key = log.public_key()};
  HeadVerifier verifier{info.key};
};

TEST_F(TiledFormats, PathsAreCutIntoGroupsOfThree) {
  EXPECT_EQ(tiles::path("data", 7, 256), "tile/data/007");
  EXPECT_EQ(tiles::path("0", 1000, 3), "tile/0/x001/000.p/3");
  EXPECT_EQ(tiles::path("data", 6202854, 256), "tile/data/x006/x202/854");
}

TEST_F(TiledFormats, ACheckpointVerifiesAmongJunkLines) {
  log.behave({.junk_signatures = 1});
  EXPECT_EQ(tiles::parse_checkpoint(get("checkpoint"), info, verifier).size, 300);
}

TEST_F(TiledFormats, AnAlteredCheckpointIsRefused) {
  const std::string note = get("checkpoint");
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string{note}.replace(note.find(from), from.size(), to);
  };
  for (const std::string& altered :
       {with("\n300\n", "\n301\n"), with("log.example", "other.example"), with("\n\n", "\nextension\n\n"),
        note.substr(0, note.find("—")), std::string{"<html>"}}) {
    EXPECT_THROW(std::ignore = tiles::parse_checkpoint(altered, info, verifier), Malformed) << altered;
  }
}

TEST_F(TiledFormats, ACutOrMisplacedTileIsRefused) {
  const std::string tile = get("tile/data/000");
  EXPECT_EQ(tiles::parse_data(tile, {10, 40}).size(), 30);
  EXPECT_THROW(std::ignore = tiles::parse_data(tile.substr(0, tile.size() - 1), {0, 256}), Malformed);
  EXPECT_THROW(std::ignore = tiles::parse_data(tile, {256, 300}), Malformed);
}

TEST(Rfc6962Formats, APageMayHaveEscapesUnknownMembersAndTooManyEntries) {
  std::string body = R"({"x":[{}], "entries":[{"extra_data":"","leaf_input":"\/\/8="},{"leaf_input":"AA=="}]})";
  const Leaves leaves = rfc6962::parse_entries(body, 1);
  ASSERT_EQ(leaves.size(), 1);
  EXPECT_EQ(leaves[0], "\xff\xff");
}

TEST(Rfc6962Formats, AnEmptyCutOrForeignPageIsRefused) {
  for (std::string body :
       {"", "<html>", "{}", R"({"entries":[]})", R"({"entries":null})", R"({"entries":[{"leaf_input":"AA=="})",
        R"({"entries":[{"leaf_input":"A!=="}]})", R"({"entries":[{"leaf_input":7}]})"}) {
    EXPECT_THROW(std::ignore = rfc6962::parse_entries(body, 10), Malformed) << body;
  }
}

json listed(const std::string& name, const char* state) {
  const sim::Log log{name, LogProtocol::rfc6962, {}, {}};
  json entry{
      {"log_id", log.id()}, {"key", model::to_base64(log.public_key())}, {"url", "https://" + name + ".invalid"}};
  if (state != nullptr) entry["state"][state] = json::object();
  return entry;
}

TEST(LogList, FollowsLiveLogsAndNamesThoseItCannot) {
  json wrong_id = listed("wrong", "usable");
  wrong_id["log_id"] = "AAAA";
  json document;
  document["operators"][0]["logs"] = {
      listed("a", "usable"),  listed("b", "qualified"), listed("c", "readonly"), listed("d", nullptr),
      listed("e", "pending"), listed("f", "retired"),   listed("g", "rejected"), wrong_id};
  const LogList list = parse_log_list("\uFEFF" + document.dump());
  std::vector<std::string> urls(list.logs.size());
  std::ranges::transform(list.logs, urls.begin(), &model::LogInfo::url);
  EXPECT_THAT(urls, testing::ElementsAre("https://a.invalid/", "https://b.invalid/", "https://c.invalid/",
                                         "https://d.invalid/"));
  EXPECT_THAT(list.problems, testing::ElementsAre(testing::HasSubstr("log_id is not the hash")));
}

TEST(LogList, OneWithoutLogsIsRefusedSoThatItReplacesNoGoodOne) {
  for (const std::string& text : {std::string{"<html>"}, std::string{R"({"operators":[]})"},
                                  std::string(100'000, '[') + std::string(100'000, ']')}) {
    EXPECT_THROW(std::ignore = parse_log_list(text), Malformed);
  }
}

}  // namespace
}  // namespace weir::sources::ct
