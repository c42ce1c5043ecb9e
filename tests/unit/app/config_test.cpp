#include "weir/app/config.hpp"

#include <gmock/gmock.h>

#include "support/scratch.hpp"
#include "weir/sources/service.hpp"

namespace weir::app {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class ConfigTest : public testing::Test {
 protected:
  [[nodiscard]] Config load(const std::string& text) const { return load_config(scratch.write("weir.toml", text), {}); }

  [[nodiscard]] std::string error_of(const std::string& text) const {
    try {
      require_runnable(load(text));
      return "no error";
    } catch (const UsageError& error) {
      return error.what();
    }
  }

  test::Scratch scratch;
};

TEST_F(ConfigTest, RdapServersAddToAndReplaceThoseOfTheList) {
  const Config config = load("sources.rdap.servers = ['.SK https://sk.invalid/rdap', 'org  https://org.invalid/']");
  EXPECT_THAT(config.services.at(0)->route(
                  {{.subject = "a.sk"}, {.subject = "a.org"}, {.subject = "a.com"}, {.subject = "a.de"}},
                  R"({"com": "https://com.invalid/", "org": "https://old.invalid/"})"),
              testing::ElementsAre("https://sk.invalid/rdap/", "https://org.invalid/", "https://com.invalid/", ""));
}

TEST_F(ConfigTest, ReadsEveryKindOfValueRelativeToTheFile) {
  scratch.write("list.txt", "b.example\n=c.example\nwww.d.example\n");
  scratch.write("db.url", "\uFEFFpostgresql:///weir\r\n");
  const Config config = load(
      "\uFEFFstate_dir = 'here'\r\n"
      R"(
    database.url_file = "db.url"
    watch = { domains = [".A.example"], domain_files = ["list.txt"] }
    [sources.ct]
    start = "Beginning"
    contact = "ops@firm.test"
    breaker = { consecutive = 7, cooldown = "1m30s" }
    [pipelines.ct]
    rate = "1000/s"
    batchers.index.batch_size = 100)");
  EXPECT_EQ(config.state_dir, scratch.path() / "here");
  EXPECT_EQ(config.database_url, "postgresql:///weir");
  EXPECT_EQ(config.rules.domains,
            (std::vector<watch::WatchItem>{
                {"a.example", true}, {"b.example", true}, {"c.example", false}, {"www.d.example", false}}));
  const lanes::CtSettings& ct = config.ct.value();
  EXPECT_TRUE(ct.from_beginning);
  EXPECT_THAT(ct.user_agent, testing::EndsWith("(ops@firm.test)"));
  EXPECT_EQ(ct.breaker.consecutive, 7);
  EXPECT_EQ(ct.breaker.cooldown, 90s);
  EXPECT_EQ(ct.pipeline.rate, (runtime::Rate{1000, 1s}));
  EXPECT_EQ(ct.pipeline.batchers.at(1).batch_size, 100);
}

TEST_F(ConfigTest, TheExampleIsValid) { EXPECT_NO_THROW(require_runnable(load_config("config/weir.toml", {}))); }

TEST_F(ConfigTest, WithoutAFileCtRunsAndWatchCoversTheTree) {
  const Config config = load_config({}, {.domains = {"example.com"}});
  EXPECT_TRUE(config.ct);
  EXPECT_EQ(config.rules.domains, (std::vector<watch::WatchItem>{{"example.com", true}}));
}

TEST_F(ConfigTest, AnErrorHasTheFileLineKeyAndRemedy) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[sources.ct]\narchiv = true", ":2: sources.ct.archiv: unknown key; the nearest valid one is archive"},
           {"\n[source.ct]", ":2: source: unknown key; the nearest valid one is sources"},
           {"[watch]\nstate_dir = 'x'", "move it to the top of the file"},
           {"[sources.ct]\ntimeout = 5", ":2: sources.ct.timeout: write this as a string in quotes, with its unit"},
           {"[sources.ct]\ntimeout = '5'", ":2: sources.ct.timeout: write a time"},
           {"[sources.ct]\nstart = 'end'", R"(:2: sources.ct.start: write "head" or "beginning")"},
           {"[sources.ct]\nlog_list = 'http://list.invalid/'",
            ":2: sources.ct.log_list: plain http is only for loopback"},
           {"[sources.ct]\nlog_list = 'missing.json'", ":2: sources.ct.log_list: cannot read"},
           {"[sources.ct]\ncontact = \"a\\r\\nX: y\"", ":2: sources.ct.contact: write an e-mail address"},
           {"[sources.ct]\ncontact = 'http://firm.test'", ":2: sources.ct.contact: write an e-mail address"},
           {"[sources.ct]\ncontact = 'me@example.com'", ":2: sources.ct.contact: log operators treat example.com"},
           {"[sources.ct]\nuser_agent = \"a\\nX: y\"", ":2: sources.ct.user_agent: write a product"},
           {"[sources.rdap]\nservers = ['sk']", ":2: sources.rdap.servers: write a suffix"},
           {"[sources.rdap]\nservers = ['sk http://rdap.invalid']", "plain http is only for loopback"},
           {"[pipelines.ct]\nmax_demand = 5\nmin_demand = 5",
            ":3: pipelines.ct.min_demand: it must be less than max_demand"},
           {"[pipelines.ct]\nconcurrency = 0", ":2: pipelines.ct.concurrency: write a whole number from 1"},
           {"[watch]\ndomains = [\n'a.example',\n'b c']", ":4: watch.domains: \"b c\" is not a domain name"},
           {"[watch]\ndomains = ['a.example']",
            ":2: watch.domains: no configured source serves domains; add a [sources.ct]"},
           {"[sources.ct]\n[watch]\ndomain_files = ['/dev/null']", ":3: watch.domain_files: it names no domain"},
           {"state_dir = '$HOME/x'", ":1: state_dir: variables are not expanded"},
           {"[network]\nca_bundle = 'weir.toml'", ":2: network.ca_bundle: no PEM certificates"},
           {"[http]\nlisten = '9478'", ":2: http.listen: write a host and a port"},
           {"\n[watch", ":2:7: this is not valid TOML"}}) {
    EXPECT_THAT(error_of(text), testing::AllOf(HasSubstr("weir.toml:"), HasSubstr(message)));
  }
}

TEST_F(ConfigTest, NoErrorRepeatsAPassword) {
  for (const char* url : {"'postgresql://u:hunter2@[broken/db'", "'postgresql://u:a@hunter2@host/db'",
                          "'postgresql://u:hunter2/x@host/db'", "'hunter2'", "hunter2", "trhunter2",
                          R"("postgresql://u:hunter2\q@host")"}) {
    EXPECT_THAT(error_of(std::string{"[sources.ct]\n[database]\nurl = "} + url),
                testing::AllOf(HasSubstr("weir.toml:3"), testing::Not(HasSubstr("hunter"))));
  }
}

}  // namespace
}  // namespace weir::app
