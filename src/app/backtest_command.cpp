#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "matching.hpp"
#include "weir/app/commands.hpp"
#include "weir/app/name_input.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"
#include "weir/model/text.hpp"
#include "weir/store/archive.hpp"

namespace weir::app {
namespace {

using model::Suspect;
using store::Report;
using Names = std::span<const std::string>;

/// The findings that one set of rules makes of many names.
class Trial {
 public:
  explicit Trial(const Config& config) : rules_{rules_of(config)} {
    if (!config.alerts.empty())
      min_score_ = std::ranges::min(config.alerts, {}, [](const AlertSettings& one) {
                     return one.target.min_score;
                   }).target.min_score;
  }

  void add(Names readings) {
    for (Suspect& hit : hits_of(rules_, readings)) {
      Suspect& best = found_[{hit.kind, hit.subject}];
      if (hit.score > best.score) best = std::move(hit);
    }
  }

  [[nodiscard]] Report summary() const {
    return {{"findings", found_.size()},
            {"alerts", std::ranges::count_if(found_, [&](const auto& one) { return one.second.score >= min_score_; })}};
  }

  /// Those that `other` has too, with another score; or else those that it lacks. Highest score first.
  [[nodiscard]] Report beside(const Trial* other, bool shared) const {
    std::multimap<int, Report, std::greater<>> rows;
    for (const auto& [key, hit] : found_) {
      const Suspect* theirs = other != nullptr && other->found_.contains(key) ? &other->found_.at(key) : nullptr;
      if (shared ? theirs == nullptr || theirs->score == hit.score : theirs != nullptr) continue;
      Report& row = rows.emplace(hit.score, describe_hit(hit))->second;
      if (shared) row["was"] = theirs->score;
    }
    Report list = Report::array();
    for (auto& [score, row] : rows) list.push_back(std::move(row));
    return list;
  }

 private:
  watch::Rules rules_;
  int min_score_ = alerts::Target{}.min_score;
  std::map<std::pair<std::string, std::string>, Suspect> found_;
};

void read_archive(const Config& config, const NameUse& use) {
  Storage storage{config};
  std::vector<std::string> names;
  std::string cursor;
  do {
    storage.connection().transact(
        [&](store::Transaction& transaction) { names = store::read_stored_names(transaction, cursor); });
    for (const std::string& name : names) {
      if (!name.empty()) use({&name, 1});
    }
  } while (!names.empty());
  if (!config.ct || !config.ct->archive)
    std::cerr << "weir: sources.ct.archive is off, so the database may hold only earlier hits\n";
}

void read_list(const std::string& file, const NameUse& use) {
  if (file == "-") return read_names(std::cin, use);
  std::ifstream in{file, std::ios::binary};
  if (!in || std::filesystem::is_directory(file)) throw UsageError{fmt::format("cannot read {}", file)};
  read_names(in, use);
}

}  // namespace

int backtest(const Config& config, const BacktestOptions& options) {
  if (options.archive == !options.files.empty())
    throw UsageError{"give either files of names, with - for standard input, or --archive"};
  Trial present{config};
  std::optional<Trial> other;
  if (!options.against.empty()) other.emplace(load_config(options.against, {}));
  std::uint64_t names = 0;
  const NameUse use = [&](Names readings) {
    ++names;
    present.add(readings);
    if (other) other->add(readings);
  };
  if (options.archive) read_archive(config, use);
  for (const std::string& file : options.files) read_list(file, use);

  Report report{{"names", names}, {"present", present.summary()}};
  if (other) {
    report.update({{"other", other->summary()},
                   {"gained", other->beside(&present, false)},
                   {"lost", present.beside(&*other, false)},
                   {"rescored", other->beside(&present, true)}});
  } else {
    report["found"] = present.beside(nullptr, false);
  }
  if (options.json) return print_json(report);
  const auto print_summary = [](const std::string& whose, const Report& summary) {
    std::cout << fmt::format("{}: {}, of which {} would alert.\n", model::printable(whose),
                             count_of(summary.at("findings"), "finding", "findings"), grouped(summary.at("alerts")));
  };
  std::cout << fmt::format("Read {}.\n", count_of(names, "name", "names"));
  print_summary("The present rules", report["present"]);
  if (other) print_summary(options.against, report["other"]);
  for (const auto& [title, key] : {std::pair{"Found", "found"}, {"Gained", "gained"}, {"Lost", "lost"}})
    print_section(title, report[key], {"score", "kind", "name", "reasons"});
  print_section("Rescored", report["rescored"], {"was", "score", "kind", "name", "reasons"});
  return EXIT_SUCCESS;
}

}  // namespace weir::app
