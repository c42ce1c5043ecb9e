#include "support/service_recordings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/scratch.hpp"
#include "weir/sources/services.hpp"

namespace weir::sources {
namespace {

namespace fs = std::filesystem;

void check(const test::RecordedCase& expected, Service& service) {
  service.interests.companies = {"00013226"};
  const model::Job job{.question = expected.question};
  const net::Response response = expected.read_response();
  const Verdict verdict = service.classify(job, response);
  ASSERT_EQ(to_reply(verdict), expected.reply);
  const model::Observation seen = verdict ? service.read(job, response) : model::Observation{};
  EXPECT_THAT(seen.summary + get_error_text(verdict), testing::HasSubstr(expected.says));
  std::map<std::string, std::set<std::string>> keys;
  for (const model::Entity& entity : seen.graph.entities) keys[entity.node.type].insert(entity.node.key);
  for (const model::PastCertificate& one : seen.past_certificates)
    keys["past certificate"].insert(std::to_string(one.id));
  for (const auto& [type, count] : expected.entities) EXPECT_EQ(keys[type].size(), count) << type;
  EXPECT_EQ(seen.findings.size(), expected.findings);
  EXPECT_EQ(seen.follow_ups.size(), expected.follow_ups);
  EXPECT_EQ(seen.next.has_value(), expected.more);
}

TEST(ServiceRecordings, EachGivesTheRightEntitiesOrTheRightClassOfError) {
  const fs::path folder = test::recordings() / "services";
  if (!fs::exists(folder)) GTEST_SKIP() << "no recordings at " << folder;
  std::set<fs::path> unread;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.path().stem().has_extension() && entry.path().stem().extension() != ".spec") unread.insert(entry.path());
  }
  const auto services = make_services();
  for (const test::RecordedCase& expected : test::list_recorded_cases()) {
    SCOPED_TRACE(expected.file);
    ASSERT_EQ(unread.erase(folder / expected.file), 1);
    check(expected, **std::ranges::find(services, expected.question.source, &Service::name));
  }
  EXPECT_THAT(unread, testing::IsEmpty());
}

}  // namespace
}  // namespace weir::sources
