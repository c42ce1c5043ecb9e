#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "weir/app/config.hpp"
#include "weir/operations/operations.hpp"

/// Each command returns its exit status, and throws `UsageError` for a wrong call or config.
namespace weir::app {

struct RunOptions {
  /// Set for a single pass.
  std::optional<runtime::Duration> patience;
  bool json = false;
  /// For a reload.
  std::function<Config()> load_again;
};

struct LetterOptions {
  store::LetterFilter filter;
  std::optional<std::size_t> limit;
  /// Consent to purging without a filter.
  bool all = false;
  bool json = false;
};

struct LookupOptions {
  std::string source;
  std::vector<std::string> words;
  /// Empty to go by the query's form.
  std::string kind;
  bool json = false;
};

struct GraphOptions {
  operations::GraphQuery query;
  std::string format = "tree";
};

struct MatchOptions {
  /// Empty to read standard input.
  std::vector<std::string> explained;
  bool json = false;
};

struct BacktestOptions {
  std::vector<std::string> files;
  bool archive = false;
  /// Another config file, or empty.
  std::string against;
  bool json = false;
};

[[nodiscard]] operations::Scope scope_of(const Config& config);

int run_daemon(const Config& config, const RunOptions& options);
int check_config(const Config& config, bool json);
int match_names(const Config& config, const MatchOptions& options);
int backtest(const Config& config, const BacktestOptions& options);
/// With `check`, the status is 1 unless coverage is complete.
int show_coverage(const Config& config, const store::Period& period, bool check, bool json);
/// `only` names one target, or is empty.
int test_alerts(const Config& config, const std::string& only, bool json);
int show_status(const Config& config, bool json);
int look_up(const Config& config, const LookupOptions& options);
int show_graph(const Config& config, const GraphOptions& options);
int search(const Config& config, operations::SearchQuery query, bool json);
int show_console_link(const Config& config, bool json);
int erase_person(const Config& config, const std::string& written, bool json);

int open_psql(const Config& config, std::vector<std::string> arguments);
/// To standard output, and from standard input.
int back_up(const Config& config);
int restore(const Config& config);

int list_findings(const Config& config, const store::FindingFilter& filter, bool json);
/// `written` is an id or a subject.
int show_finding(const Config& config, const std::string& written, bool json);
int decide_findings(const Config& config, const std::vector<std::string>& written, const store::Decision& decision,
                    bool json);
int export_findings(const Config& config, store::FindingFilter filter, const std::string& format);

int list_breakers(const Config& config, bool json);
/// `written` is the source as the operator named it.
int command_breaker(const Config& config, store::BreakerCommand command, const std::string& written, bool json);
/// What every table of breakers shows.
[[nodiscard]] std::vector<std::string> breaker_columns();

int list_dead_letters(const Config& config, const LetterOptions& options);
int show_dead_letter(const Config& config, const LetterOptions& options);
int report_dead_letters(const Config& config, const LetterOptions& options);
int replay_dead_letters(const Config& config, const LetterOptions& options);
int purge_dead_letters(const Config& config, const LetterOptions& options);

}  // namespace weir::app
