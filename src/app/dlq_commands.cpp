#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/app/commands.hpp"
#include "weir/app/storage.hpp"
#include "weir/app/table.hpp"

namespace weir::app {
namespace {

using store::Report;
using store::Transaction;

const char* const none = "No dead letters.";

/// Runs `read(transaction, filter)`.
template <class Read>
Report over_letters(const Config& config, const LetterOptions& options, const Read& read) {
  return Storage{config}.report([&](Transaction& transaction) {
    return Report(read(transaction, operations::check_filter(transaction, scope_of(config), options.filter)));
  });
}

void print_hex_dump(std::string_view bytes) {
  constexpr std::size_t width = 16;
  for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
    std::string hex;
    std::string text;
    for (const char byte : bytes.substr(offset, width)) {
      hex += fmt::format("{:02x} ", static_cast<unsigned char>(byte));
      text += byte >= ' ' && byte <= '~' ? byte : '.';
    }
    std::cout << fmt::format("{:06x}  {:<{}} {}\n", offset, hex, 3 * width, text);
  }
}

}  // namespace

int list_dead_letters(const Config& config, const LetterOptions& options) {
  const Report letters = over_letters(config, options, [&](Transaction& transaction, const auto& filter) {
    return store::list_dead_letters(transaction, filter, options.limit);
  });
  return print_list(letters, options.json,
                    {"id", "failed_at", "source", "entry_index", "question", "stage", "attempts", "error"}, none);
}

int show_dead_letter(const Config& config, const LetterOptions& options) {
  Report letter = Storage{config}.report(
      [&](Transaction& transaction) { return operations::show_dead_letter(transaction, options.filter.ids.at(0)); });
  if (options.json) return print_json(letter);
  const std::string payload = model::from_base64(letter.at("payload").get<std::string>());
  letter.erase("payload");
  print_fields(std::cout, letter);
  std::cout << '\n';
  print_hex_dump(payload);
  return EXIT_SUCCESS;
}

int report_dead_letters(const Config& config, const LetterOptions& options) {
  const Report groups = over_letters(config, options, store::group_dead_letters);
  return print_list(groups, options.json, {"count", "source", "stage", "age_seconds", "newest", "example", "cause"},
                    none);
}

int replay_dead_letters(const Config& config, const LetterOptions& options) {
  const Report counts = operations::replay_dead_letters(Storage{config}.connection(), scope_of(config), options.filter);
  const auto count = [&](const char* outcome) { return counts.at(outcome).get<std::uint64_t>(); };
  if (options.json) {
    print_json(counts);
  } else {
    std::cout << fmt::format("Replayed {}: {} stored, {} stored already, {} not watched, {}{} failed again.\n",
                             count("replayed"), count("stored"), count("duplicate"), count("filtered"),
                             count("queued") > 0 ? fmt::format("{} queued to be asked again, ", count("queued")) : "",
                             count("dead"));
  }
  return count("dead") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int purge_dead_letters(const Config& config, const LetterOptions& options) {
  if (options.filter.selects_all() != options.all) {
    throw UsageError{
        "purging cannot be undone, so say which: either ids, --source, --stage and --older-than, or --all"};
  }
  const Report purged = over_letters(config, options, store::purge_dead_letters);
  if (options.json) return print_json({{"purged", purged}});
  std::cout << "Purged " << purged << ".\n";
  return EXIT_SUCCESS;
}

}  // namespace weir::app
