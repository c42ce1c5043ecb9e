#include "weir/app/command_line.hpp"

#include <functional>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "self_description.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/installation.hpp"
#include "weir/model/finding.hpp"
#include "weir/model/text.hpp"
#include "weir/operations/arguments.hpp"
#include "weir/operations/units.hpp"

namespace weir::app {
namespace {

using store::BreakerCommand;

/// Parses the command line into an action, which runs once the config is loaded.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "weir " + version());
    add_common(app_);
    add_run();
    CLI::App& check = add(app_, "check", "Validate the config offline, and list the hosts that it would contact",
                          [this](const Config& config) { return check_config(config, json_); });
    add_watch(check);
    add_contact(check);
    add(app_, "status", "Show each lane's pace, the queues and quotas, and each log's state, lag and gaps",
        [this](const Config& config) { return show_status(config, json_); });
    add_coverage();
    add_match();
    add_findings();
    add_export();
    add(add_group("alerts", "Alert targets"), "test", "Send a sample alert to each target",
        [this](const Config& config) { return test_alerts(config, source_, json_); })
        .add_option("target", source_, "Only to this one");
    add_lookup();
    add_search();
    add_graph();
    add_breaker();
    add_dlq();
    add(app_, "console", "Print a link that signs in to the web console",
        [this](const Config& config) { return show_console_link(config, json_); });
    add_upkeep();
    // For the package, and for shells.
    app_.add_subcommand("manual")->group("");
    app_.add_subcommand("complete")->group("")->add_option("words", words_);
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? EXIT_SUCCESS : usage_status;
    }
    if (app_.got_subcommand("manual")) return print_manual(app_);
    if (app_.got_subcommand("complete")) return print_completions(app_, words_);
    if (!action_) {
      std::cerr << app_.help();
      return usage_status;
    }
    const Config config = load_config(config_file_, extra_);
    const bool only_reads_files = app_.got_subcommand("check") || app_.got_subcommand("match") ||
                                  (app_.got_subcommand("backtest") && !backtest_.archive);
    if (!only_reads_files) become_owner_of(config.state_dir);
    return action_(config);
  }

 private:
  using Action = std::function<int(const Config&)>;

  CLI::App& add_common(CLI::App& command) {
    command.require_subcommand(0, 1);
    command.add_option("--config", config_file_, "The config file; otherwise $WEIR_CONFIG, or /etc/weir/weir.toml")
        ->type_name("FILE");
    command.add_flag_callback("--json", [this] { json_ = true; }, "Print JSON");
    return command;
  }

  CLI::App& add_group(const std::string& name, const std::string& description) {
    return add_common(*app_.add_subcommand(name, description));
  }

  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& description, Action action) {
    return *add_common(*parent.add_subcommand(name, description)).callback([this, chosen = std::move(action)] {
      action_ = chosen;
    });
  }

  void add_watch(CLI::App& command) {
    command.add_option("--watch", extra_.domains, "Watch this domain and every name below it; may be repeated")
        ->type_name("DOMAIN")
        ->allow_extra_args(false);
    command.add_option("--brand", extra_.brands, "Look for lookalikes of this name; may be repeated")
        ->type_name("WORD")
        ->allow_extra_args(false);
  }

  void add_contact(CLI::App& command) {
    add_parsed(command, "--contact", "Your e-mail address or https:// URL, for the User-Agent that CT logs get",
               [this](const std::string& text) { extra_.contact = text; })
        ->type_name("ADDRESS");
  }

  /// What `use` throws becomes an error that names the option.
  static CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& description,
                                 const std::function<void(const std::string&)>& use) {
    const auto parse = [use, name](const std::string& text) {
      try {
        use(text);
      } catch (const std::invalid_argument& error) {
        throw UsageError{name + ": " + error.what()};
      }
    };
    return command.add_option_function<std::string>(name, parse, description);
  }

  static CLI::Option* add_time(CLI::App& command, const std::string& name, std::optional<runtime::Duration>& time,
                               const std::string& description) {
    return add_parsed(command, name, description,
                      [&time](const std::string& text) { time = operations::parse_duration(text); })
        ->type_name("TIME");
  }

  void add_period(CLI::App& command) {
    const auto add_end = [&](const std::string& name, std::optional<std::int64_t>& end,
                             const std::string& description) {
      add_parsed(command, name, description, [&end](const std::string& text) {
        end = operations::parse_moment(text, std::time(nullptr));
      })->type_name("WHEN");
    };
    add_end("--since", findings_.period.since, "From this date or time in UTC, or this long ago");
    add_end("--until", findings_.period.until, "Up to, and not including, this one");
  }

  static void add_limit(CLI::App& command, std::optional<std::size_t>& limit) {
    command.add_option("--limit", limit, "At most this many")->check(CLI::Range(1, 1'000'000'000).description(""));
  }

  void add_run() {
    CLI::App& command = add(app_, "run", "Run the daemon", [this](const Config& config) {
      return run_daemon(config, {.patience = once_ ? patience_ : std::nullopt, .json = json_, .load_again = [this] {
                                   return load_config(config_file_, extra_);
                                 }});
    });
    add_watch(command);
    add_contact(command);
    CLI::Option* once =
        command.add_flag("--once", once_, "Read each log to its present head, do the jobs that are due, then exit");
    add_time(command, "--patience", patience_, "Give up a source that makes no progress for this long; 60s")
        ->needs(once);
  }

  void add_coverage() {
    CLI::App& command =
        add(app_, "coverage", "Show what each log took in during a period, and what of it was read and verified",
            [this](const Config& config) { return show_coverage(config, findings_.period, checks_coverage_, json_); });
    add_period(command);
    command.add_flag("--check", checks_coverage_, "Exit with status 1 unless coverage is complete");
  }

  void add_match() {
    CLI::App& match = add(app_, "match", "Print the names that are ours, lookalikes or match a pattern",
                          [this](const Config& config) {
                            match_.json = json_;
                            return match_names(config, match_);
                          });
    add_watch(match);
    match
        .add_option("--explain", match_.explained,
                    "Instead of reading standard input, say why these names do or do not match")
        ->type_name("NAME");

    CLI::App& trial = add(app_, "backtest", "Run the rules over many names, and compare them with another config's",
                          [this](const Config& config) {
                            backtest_.json = json_;
                            return backtest(config, backtest_);
                          });
    add_watch(trial);
    trial.add_option("files", backtest_.files, "Files of names; - is standard input");
    trial.add_flag("--archive", backtest_.archive, "Take the names of the stored certificates");
    trial.add_option("--against", backtest_.against, "Show what this config would gain and lose")->type_name("FILE");
  }

  void add_filter(CLI::App& command) {
    const auto add_choices = [&](const std::string& name, std::vector<std::string>& chosen,
                                 const std::vector<std::string>& choices) {
      command.add_option(name, chosen, "Only these; separate them with commas")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->transform(CLI::IsMember(choices, CLI::ignore_case));
    };
    add_choices("--kind", findings_.kinds, {model::finding_kinds.begin(), model::finding_kinds.end()});
    add_choices("--status", findings_.statuses, {store::finding_statuses.begin(), store::finding_statuses.end()});
    command.add_option("--min-score", findings_.min_score, "Only from this score up")
        ->check(CLI::Range(0, 100).description(""));
    add_parsed(command, "--subject", "Only those whose subject contains this",
               [this](const std::string& text) { findings_.subject = operations::to_query(text); });
    add_period(command);
    add_limit(command, findings_.limit);
  }

  void add_findings() {
    CLI::App& group = add_group("findings", "What weir has found");
    add_filter(add(group, "list", "List findings, newest first",
                   [this](const Config& config) { return list_findings(config, findings_, json_); }));
    add(group, "show", "Show one finding's whole case",
        [this](const Config& config) { return show_finding(config, chosen_.at(0), json_); })
        .add_option("finding", chosen_, "Its id, or its subject")
        ->required()
        ->expected(1);
    const auto add_decision = [&](const std::string& name, const std::string& status, const std::string& description) {
      CLI::App& command = add(group, name, description, [this, status](const Config& config) {
        decision_.status = status;
        if (decision_.by.empty()) decision_.by = user_name();
        return decide_findings(config, chosen_, decision_, json_);
      });
      command.add_option("findings", chosen_, "Ids, or subjects")->required();
      add_parsed(command, "--reason", "Why", [this](const std::string& text) {
        decision_.reason = model::printable(text, store::max_reason_size);
      });
      add_parsed(command, "--by", "Who decides; otherwise this user",
                 [this](const std::string& text) { decision_.by = operations::to_query(text); });
    };
    add_decision("confirm", "confirmed", "Mark findings as real");
    add_decision("dismiss", "dismissed", "Mark findings as harmless, until stronger evidence comes");
    add_decision("reopen", "new", "Take back a decision");
  }

  void add_export() {
    CLI::App& command = add(app_, "export", "Print findings for other tools", [this](const Config& config) {
      return export_findings(config, findings_, export_format_);
    });
    command.add_option("--format", export_format_, "How to print them")
        ->required()
        ->transform(CLI::IsMember({"csv", "jsonl", "stix", "misp", "rpz"}, CLI::ignore_case));
    add_filter(command);
  }

  void add_lookup() {
    CLI::App& command =
        add(app_, "lookup", "Ask a service one question, within its quota", [this](const Config& config) {
          lookup_.json = json_;
          return look_up(config, lookup_);
        });
    command.add_option("source", lookup_.source, "shodan, virustotal, ares, itunes, rdap, crtsh or internetdb")
        ->required();
    command.add_option("query", lookup_.words, "An address, a name, a number, or words to search for")->required();
    command.add_option("--kind", lookup_.kind, "What to ask, where the query's form does not say");
  }

  void add_search() {
    CLI::App& command = add(app_, "search", "Find stored certificates and entities", [this](const Config& config) {
      search_.text = fmt::to_string(fmt::join(words_, " "));
      return search(config, search_, json_);
    });
    command.add_option("text", words_, "A domain, for its whole tree; a SHA-256 fingerprint; or a part of a name")
        ->required();
    command.add_option("--by", search_.by,
                       "name, tree, substring, fingerprint or issuer; otherwise the text's form decides");
    command.add_option("--limit", search_.limit, "At most this many of each; 100")
        ->check(CLI::Range(1, 1'000'000'000).description(""));
  }

  void add_graph() {
    CLI::App& command = add(app_, "graph", "Show an entity's neighbourhood", [this](const Config& config) {
      if (json_) graph_.format = "json";
      return show_graph(config, graph_);
    });
    command.add_option("key", graph_.query.key, "A domain, an address, a company number, or the start of any key")
        ->required();
    command.add_option("--type", graph_.query.type, "The entity's type, if several have that key");
    command.add_option("--depth", graph_.query.reach.depth, "How many edges to follow; 2")
        ->check(CLI::Range(0, 10).description(""));
    command
        .add_option("--hub", graph_.query.reach.hub_degree,
                    "Do not go on through an entity with more edges than this; 25")
        ->check(CLI::Range(1, 1'000'000).description(""));
    command.add_option("--limit", graph_.query.reach.max_edges, "At most this many edges; 1000")
        ->check(CLI::Range(1, 1'000'000).description(""));
    command.add_option("--format", graph_.format, "How to print it")
        ->transform(CLI::IsMember({"tree", "json", "dot"}, CLI::ignore_case));
  }

  void add_breaker() {
    CLI::App& group = add_group("breaker", "Each source's circuit breaker");
    add(group, "list", "List breakers, with their health",
        [this](const Config& config) { return list_breakers(config, json_); });
    const auto add_order = [&](const std::string& name, BreakerCommand command, const std::string& description) {
      add(group, name, description,
          [this, command](const Config& config) { return command_breaker(config, command, source_, json_); })
          .add_option("source", source_, "A source's name or a part of it, or ct for every log")
          ->required();
    };
    add_order("reset", BreakerCommand::reset, "Close a breaker and forget its failures");
    add_order("disable", BreakerCommand::disable, "Hold a breaker open until it is enabled");
    add_order("enable", BreakerCommand::enable, "End a disable");
  }

  void add_upkeep() {
    CLI::App& erase = add(app_, "erase", "Remove a person or a sole trader for good",
                          [this](const Config& config) { return erase_person(config, source_, json_); });
    add_parsed(erase, "person", "A key, a whole name, or a company number", [this](const std::string& text) {
      source_ = operations::to_query(text);
    })->required();
    add(app_, "backup", "Write the database to standard output", back_up)
        // It holds personal data. This is done while weir may still be the root whose shell made the file.
        .parse_complete_callback([] {
          if (std::filesystem::is_regular_file("/proc/self/fd/1")) fchmod(STDOUT_FILENO, S_IRUSR | S_IWUSR);
        });
    add(app_, "restore", "Read a backup from standard input into an empty database", restore);
    add(app_, "psql", "Open psql on the database", [this](const Config& config) {
      return open_psql(config, psql_arguments_);
    }).add_option("arguments", psql_arguments_, "For psql; put -- before them");
  }

  void add_dlq() {
    CLI::App& group = add_group("dlq", "Records that failed for good");
    const auto add_verb = [&](const std::string& name, auto* verb, const std::string& description) -> CLI::App& {
      return add(group, name, description, [this, verb](const Config& config) {
        letters_.json = json_;
        return verb(config, letters_);
      });
    };
    const auto with_filter = [this](CLI::App& command) -> CLI::App& {
      command.add_option("ids", letters_.filter.ids, "Only these");
      command.add_option("--source", letters_.filter.source, "Only from this source, or ct for every log");
      command.add_option("--stage", letters_.filter.stage, "Only from this stage")
          ->check(CLI::IsMember(std::vector<std::string>{store::letter_stages.begin(), store::letter_stages.end()}));
      add_time(command, "--older-than", letters_.filter.older_than, "Only those that failed before then");
      return command;
    };
    add_limit(with_filter(add_verb("list", list_dead_letters, "List dead letters, newest first")), letters_.limit);
    add_verb("show", show_dead_letter, "Show one, with its payload")
        .add_option_function<std::int64_t>("id", [this](std::int64_t id) { letters_.filter.ids = {id}; })
        ->required();
    with_filter(add_verb("report", report_dead_letters, "Group them by source, stage and cause"));
    with_filter(add_verb("replay", replay_dead_letters, "Try them again, and remove those that succeed"));
    with_filter(add_verb("purge", purge_dead_letters, "Delete them"))
        .add_flag("--all", letters_.all, "Every dead letter");
  }

  CLI::App app_{"weir watches public sources for what concerns your domains, brands, hosts, companies and apps.",
                "weir"};
  Action action_;
  std::string config_file_;
  bool json_ = false;
  bool checks_coverage_ = false;
  ConfigOverrides extra_;
  bool once_ = false;
  std::optional<runtime::Duration> patience_ = std::chrono::seconds{60};
  store::FindingFilter findings_;
  std::vector<std::string> chosen_;
  store::Decision decision_;
  std::string export_format_;
  MatchOptions match_;
  BacktestOptions backtest_;
  std::string source_;
  LookupOptions lookup_;
  std::vector<std::string> words_;
  operations::SearchQuery search_;
  GraphOptions graph_;
  LetterOptions letters_;
  std::vector<std::string> psql_arguments_;
};

}  // namespace

int run_command_line(int count, char** arguments) { return CommandLine{}.run(count, arguments); }

}  // namespace weir::app
