#include <algorithm>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "weir/model/dns_name.hpp"
#include "weir/model/text.hpp"
#include "weir/watch/rules.hpp"

namespace weir::fuzz {
namespace {

watch::RuleSettings settings() {
  using watch::parse_brand;
  // Short, medium and long brands take different paths through the index.
  return {.domains = watch::parse_items(".example.com\nexample.org\nwww.example.net\n.shop.bank.test\n", "list"),
          .brands = {{.spellings = {parse_brand("example")}, .exceptions = {watch::parse_exception("examples")}},
                     {.spellings = {parse_brand("zorv")}, .strictness = watch::Strictness::loose},
                     {.spellings = {parse_brand("Quillonbank Online"), parse_brand("quillon")},
                      .strictness = watch::Strictness::strict}},
          .lures = {watch::parse_lure("voucher")},
          .patterns = {R"(^pay-[0-9]+\.)"}};
}

bool plainly_covers(const watch::WatchItem& item, const std::string& name) {
  const std::string dotted = '.' + item.domain;
  // The watchlist reads past one leading dot.
  return name == item.domain || name == dotted || (item.tree && name.ends_with(dotted));
}

void check_match(const watch::Watchlist& watchlist, const std::vector<std::string>& names) {
  std::size_t watched = 0;
  for (const std::string& name : names) {
    const bool found = watchlist.find(name) != nullptr;
    const bool covered =
        std::ranges::any_of(watchlist.items(), [&](const auto& item) { return plainly_covers(item, name); });
    const bool is_wild = name.find_first_of("*?") != std::string::npos;
    require(found == covered || (found && is_wild), "only a wildcard matches more than a comparison of suffixes does");
    watched += found ? 1 : 0;
  }
  const auto match = watchlist.match(names);
  require(match.has_value() == (watched > 0), "there is a match if any name is watched");
  if (!match) return;
  require(match->own_names.size() == watched, "a match lists each watched name");
  require(match->score >= 0 && match->score <= 100, "a match scores from 0 to 100");
  require(is_text(match->name) && is_text(match->reason), "a match is text");
}

void check_suspects(const watch::Rules& rules, const std::vector<std::string>& names) {
  // Asking for notes goes round the cache of cleared names, which outlives this input.
  std::vector<std::string> notes;
  const std::vector<model::Suspect> suspects = rules.find_suspects(names, &notes);
  for (const model::Suspect& suspect : suspects) {
    require(suspect.score > 0 && suspect.score <= 100, "a suspect scores from 1 to 100");
    require(is_text(suspect.name) && is_text(suspect.subject) && std::ranges::all_of(suspect.reasons, is_text),
            "a suspect is text");
  }
  require(rules.find_suspects(names).size() == suspects.size(), "neither the cache nor notes change what is found");
}

}  // namespace

void fuzz_matcher(std::string_view input) {
  static const watch::Rules rules{settings()};
  std::vector<std::string> names;
  while (!input.empty()) model::append_readings(model::take_until(input, '\n'), names);
  check_names(names);
  for (const std::string& name : names) require(is_text(model::to_unicode_name(name)), "a displayed name is text");
  check_match(rules.watchlist(), names);
  check_suspects(rules, names);
}

}  // namespace weir::fuzz
