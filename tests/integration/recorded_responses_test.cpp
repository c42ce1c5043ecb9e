#include <fmt/format.h>

#include "support/service_deployment.hpp"
#include "support/service_recordings.hpp"
#include "weir/store/jobs.hpp"

namespace weir::test {
namespace {

class RecordedResponses : public ServiceDeployment, public testing::WithParamInterface<std::string> {
 protected:
  void expect_outcome(const Process& daemon, const RecordedCase& expected) {
    const auto& [source, kind, subject] = expected.question;
    sim::Service& service = *services.find(source);
    service.script("", expected.read_response());
    const std::string label = fmt::format(R"(reply="{}")", model::reply_names.at(std::to_underlying(expected.reply)));
    const double reply_count = metric(daemon, "weir_source_replies_total", label);
    const std::string base_url = source == "rdap" && kind == "domain" ? sim.url() + "/rdap/one/" : "";
    db.transact([&](store::Transaction& transaction) {
      store::enqueue(transaction, {{.question = expected.question, .cursor = base_url}});
    });
    ASSERT_TRUE(eventually([&] { return metric(daemon, "weir_source_replies_total", label) > reply_count; }));

    const std::string question = fmt::format("($${}$$, $${}$$, $${}$$)", source, kind, subject);
    const std::string dead_letters = "dead_letters WHERE (source, job->>'kind', job->>'subject') = " + question;
    const bool is_answer = expected.reply == model::Reply::answer;
    const bool is_refusal = expected.reply == model::Reply::bad_input;
    // A job that is to be retried stays in the queue, with no holder.
    ASSERT_TRUE(
        eventually([&] { return rows(is_answer || is_refusal ? "jobs" : "jobs WHERE holder IS NOT NULL") == 0; }));
    EXPECT_EQ(rows("answers WHERE (source, kind, subject) = " + question), is_answer ? 1 : 0);
    EXPECT_EQ(rows(dead_letters), is_refusal ? 1 : 0);
    db.execute(
        "DELETE FROM weir.jobs; DELETE FROM weir.answers; DELETE FROM weir.dead_letters; DELETE FROM weir.meters");
  }
};
INSTANTIATE_TEST_SUITE_P(, RecordedResponses, testing::Values("shodan", "virustotal", "ares", "itunes", "rdap"),
                         [](const auto& parameter) { return parameter.param; });

TEST_P(RecordedResponses, TheDaemonStoresEachAnswerAndRetriesOrQuarantinesEachFailure) {
  if (!exists(recordings() / "services")) GTEST_SKIP() << "no recordings at " << recordings();
  std::map<std::string, std::string> sources;
  for (const char* source : {"shodan", "internetdb", "virustotal", "ares", "itunes", "rdap", "crtsh"})
    sources[source] = "";
  serve("", sources);
  const auto daemon = start();
  ASSERT_TRUE(eventually([&] { return http_get(*daemon, "/readyz").status == 200; }));
  for (const RecordedCase& expected : list_recorded_cases()) {
    SCOPED_TRACE(expected.file);
    if (!expected.file.starts_with(GetParam() + '/')) continue;
    ASSERT_NO_FATAL_FAILURE(expect_outcome(*daemon, expected));
  }
}

}  // namespace
}  // namespace weir::test
