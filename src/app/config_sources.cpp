#include <algorithm>

#include <fmt/format.h>

#include "config_sections.hpp"
#include "weir/lanes/service_settings.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"
#include "weir/operations/units.hpp"
#include "weir/sources/services.hpp"

namespace weir::app {
namespace {

constexpr std::size_t max_option_file_size = 16'000'000;
constexpr std::int64_t max_quota = 1'000'000'000'000;

std::string user_agent() { return "weir/" + version(); }

/// Log operators count a client as anonymous unless its User-Agent has one of these forms.
std::string parse_contact(std::string_view written) {
  const std::string contact{model::trim(written)};
  const std::string lower = model::to_lower_ascii(contact);
  if (!model::is_ascii(contact) || model::printable(contact, 200) != contact ||
      !(lower.contains('@') || lower.contains("https://") || lower.contains("github.com/"))) {
    throw std::invalid_argument{
        "write an e-mail address or a URL that starts with https://, in ASCII and on one line; log operators treat "
        "any other form as anonymous"};
  }
  if (lower.contains("example.com"))
    throw std::invalid_argument{"log operators treat example.com as anonymous; write your own address"};
  return contact;
}

std::string read_user_agent(ConfigTable& table, const std::optional<std::string>& contact_option) {
  std::string product = user_agent();
  table.text("user_agent", [&](const std::string& text) {
    product = model::trim(text);
    if (product.empty() || !model::is_ascii(product) || model::printable(product, 200) != product)
      throw std::invalid_argument{
          R"(write a product and a version, such as "acme-monitor/1.0", in ASCII and on one line)"};
  });
  std::string contact;
  table.text("contact", [&](const std::string& text) { contact = parse_contact(text); });
  try {
    if (contact_option) contact = parse_contact(*contact_option);
  } catch (const std::invalid_argument& error) {
    throw UsageError{fmt::format("--contact: {}", error.what())};
  }
  return contact.empty() ? product : fmt::format("{} ({})", product, contact);
}

void read_breaker(ConfigTable& table, runtime::BreakerPolicy& policy) {
  table.number("consecutive", policy.consecutive, 0, 10'000);
  table.number("failures", policy.failures, 0, 10'000);
  table.number("failure_percent", policy.failure_percent, 0, 100);
  table.number("min_calls", policy.min_calls, 1, 1'000'000);
  table.duration("window", policy.window);
  table.duration("slow_call", policy.slow_call);
  table.number("jitter_percent", policy.jitter_percent, 0, 100);
  table.number("inject_percent", policy.inject_percent, 0, 100);
  table.duration("cooldown", policy.cooldown);
  std::optional<runtime::Duration> longest;
  table.duration("max_cooldown", longest);
  if (longest && *longest < policy.cooldown) table.fail("max_cooldown", "it is shorter than cooldown; raise it");
  policy.max_cooldown = longest.value_or(policy.max_cooldown);
}

void read_pipeline(ConfigTable& table, runtime::PipelineSettings& settings) {
  table.number("concurrency", settings.concurrency, 1, 1000);
  table.number("max_demand", settings.max_demand, 1, 10'000);
  settings.min_demand = std::min(settings.min_demand, settings.max_demand - 1);
  table.number("min_demand", settings.min_demand, 0, 10'000);
  if (settings.min_demand >= settings.max_demand) {
    table.fail("min_demand", fmt::format("it must be less than max_demand, which is {}", settings.max_demand));
  }
  table.rate("rate", settings.rate);
  ConfigTable& batchers = table.table("batchers");
  for (runtime::BatcherSettings& batcher : settings.batchers) {
    ConfigTable& own = batchers.table(batcher.name);
    own.number("concurrency", batcher.concurrency, 1, 32);
    own.number("batch_size", batcher.batch_size, 1, 100'000);
    own.duration("batch_timeout", batcher.batch_timeout);
  }
}

void read_ct(ConfigTable& table, lanes::CtSettings& ct) {
  table.text("log_list", [&](const std::string& text) {
    ct.log_list = text;
    if (ct.log_list_is_url()) {
      std::ignore = net::Url::parse_secure(text);
    } else {
      ct.log_list = table.resolve(text);
    }
  });
  table.duration("log_list_refresh", ct.log_list_refresh);
  table.text("start", [&](const std::string& text) {
    const std::string start = model::to_lower_ascii(text);
    if (start != "head" && start != "beginning") throw std::invalid_argument{R"(write "head" or "beginning")"};
    ct.from_beginning = start == "beginning";
  });
  table.flag("archive", ct.archive);
  table.text("archive_reserve", [&](const std::string& text) { ct.archive_reserve = operations::parse_size(text); });
  table.duration("poll_interval", ct.poll_interval);
  table.duration("timeout", ct.timeout);
  table.rate("rate", ct.rate);
  table.text("bandwidth", [&](const std::string& text) { ct.bandwidth = operations::parse_bandwidth(text); });
  table.number("max_requests", ct.max_requests, 1, 64);
  table.text("byte_budget", [&](const std::string& text) { ct.byte_budget = operations::parse_size(text); });
  read_breaker(table.table("breaker"), ct.breaker);
}

class TableOptions final : public sources::Options {
 public:
  explicit TableOptions(ConfigTable& table) : table_{table} {}

  void texts(std::string_view key, const Use& use) override { table_.texts(key, use); }

  void file(std::string_view key, const Use& use) override {
    table_.text(key, [&](const std::string& path) {
      const std::string content = model::read_file(table_.resolve(path), max_option_file_size);
      if (content.contains('\0') || model::printable(content, SIZE_MAX).contains("\uFFFD"))
        throw std::invalid_argument{"this is not UTF-8 text; save it as UTF-8"};
      use(content);
    });
  }

  void number(std::string_view key, std::uint64_t& value, std::int64_t least, std::int64_t most) override {
    table_.number(key, value, least, most);
  }

 private:
  ConfigTable& table_;
};

void read_key(ConfigTable& table, sources::Profile& profile) {
  table.secret("api_key", operations::variable_for(profile.name, "api_key").c_str(), [&](const std::string& key) {
    // It goes into a header.
    if (!std::ranges::all_of(key, [](char c) { return c > ' ' && c <= '~'; })) {
      throw std::invalid_argument{"a key is one word of ASCII; remove whatever else is there"};
    }
    profile.api_key = key;
  });
}

void read_profile(ConfigTable& table, sources::Profile& profile) {
  table.text("base_url", [&](const std::string& text) {
    const std::string_view url = model::trim(text);
    std::ignore = net::Url::parse_secure(url);
    if (url.find_first_of("?#@") != std::string_view::npos)
      throw std::invalid_argument{"write it without a query or a password"};
    profile.base_url = url.substr(0, url.find_last_not_of('/') + 1);
  });
  read_pace(table, profile);
  if (profile.poll_interval) table.duration("poll_interval", profile.poll_interval);
  if (!profile.api_key) return;
  read_key(table, profile);
  table.number("daily_quota", profile.allowance.daily_quota, 0, max_quota);
  table.number("monthly_quota", profile.allowance.monthly_quota, 0, max_quota);
}

}  // namespace

void read_pace(ConfigTable& table, sources::Profile& profile) {
  profile.user_agent = user_agent();
  table.text("rate", [&](const std::string& text) { profile.allowance.rate = operations::parse_rate(text); });
  table.duration("timeout", profile.timeout);
  table.number("max_requests", profile.max_requests, 1, 64);
  read_breaker(table.table("breaker"), profile.breaker);
}

void read_sources(ConfigTable& root, const ConfigOverrides& extra, Config& config) {
  ConfigTable& tables = root.table("sources");
  ConfigTable& pipelines = root.table("pipelines");
  lanes::CtSettings ct;
  ConfigTable& ct_table = tables.table("ct");
  read_ct(ct_table, ct);
  ct.user_agent = read_user_agent(ct_table, extra.contact);
  read_pipeline(pipelines.table("ct"), ct.pipeline);
  if (ct_table.present() || config.file.empty()) config.ct = std::move(ct);
  config.log_list_origin = ct_table.where("log_list");

  for (std::unique_ptr<sources::Service>& service : sources::make_services()) {
    const std::string name = service->name();
    ConfigTable& table = tables.table(name);
    read_profile(table, service->profile);
    TableOptions options{table};
    service->configure(options);
    runtime::PipelineSettings pipeline = lanes::make_default_pipeline_settings(name);
    read_pipeline(pipelines.table(name), pipeline);
    const bool runs = table.present() || (config.file.empty() && service->profile.by_default);
    service->interests = config.interests;
    if (runs && std::ranges::contains(service->profile.serves, "domains")) {
      for (const watch::WatchItem& item : config.rules.domains) service->interests.domains.insert(item.text());
    }
    if (runs) config.pipelines.emplace(name, std::move(pipeline));
    (runs ? config.services : config.idle_services).push_back(std::move(service));
  }
}

}  // namespace weir::app
