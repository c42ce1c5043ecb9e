#include "weir/watch/watch_item.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "weir/model/dns_name.hpp"
#include "weir/model/identifiers.hpp"
#include "weir/model/text.hpp"

namespace weir::watch {
namespace {

constexpr std::size_t longest_label = 63;
constexpr std::size_t longest_name = 253;

/// Drops a comment, and the `valid_at:` field that certspotter accepts and ignores.
std::string_view without_notes(std::string_view line) {
  for (const std::string_view note : {" #", "\t#", " valid_at:", "\tvalid_at:"}) line = line.substr(0, line.find(note));
  return line;
}

/// Empty if the name is fine.
std::string fault_of(std::string_view name) {
  if (name.size() > longest_name) return "it is longer than 253 characters";
  if (name.contains('*')) {
    return "for a domain and all below it, write a leading dot, as in .example.com";
  }
  const auto is_allowed = [](char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (const auto* odd = std::ranges::find_if_not(name, is_allowed); odd != name.end()) {
    return fmt::format("a name cannot contain '{}'; write one name for each entry", model::printable({odd, 1}));
  }
  for (std::string_view rest = name; !rest.empty();) {
    const std::string_view label = model::take_until(rest, '.');
    if (label.empty()) return "it has two dots in a row";
    if (label.size() > longest_label) return "a label is longer than 63 characters";
    if (rest.empty() && model::parse_unsigned(label)) return "it looks like an address or a number";
  }
  return {};
}

}  // namespace

std::string_view unwrap(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    text = model::trim(text);
    for (const std::string_view padding : {"\u00A0", "\uFEFF", "\"", ",", ";"}) {
      if (text.starts_with(padding)) text.remove_prefix(padding.size());
      if (text.ends_with(padding)) text.remove_suffix(padding.size());
    }
  }
  return text;
}

WatchItem parse_item(std::string_view text, TreeDefault tree_default) {
  text = unwrap(text);
  const auto refuse = [text](std::string_view why) {
    return InvalidItem{fmt::format("\"{}\" is not a domain name: {}", model::printable(text, 80), why)};
  };
  if (text == ".") return {.tree = true};
  const bool is_exact = text.starts_with('=');
  if (is_exact) text = unwrap(text.substr(1));
  if (text.find_first_of(" \t") != std::string_view::npos)
    throw refuse("it has a space; write one name for each entry, and # before a title");
  const bool is_url = text.contains('/');
  if (!is_url && text.contains('@')) throw refuse("it looks like an e-mail address");
  const std::string_view host = model::host_of(text);
  const auto ascii = model::to_ascii_name(is_url ? host.substr(0, host.find_first_of("?#")) : host);
  if (!ascii) throw refuse("it is not a valid international name in UTF-8");

  std::string_view name = *ascii;
  WatchItem item;
  for (const std::string_view marker : {".", "*."}) {
    if (item.tree || !name.starts_with(marker)) continue;
    item.tree = true;
    name.remove_prefix(marker.size());
  }
  item.domain = name.substr(0, name.find_last_not_of('.') + 1);
  if (item.domain.empty()) throw refuse("it is empty");
  if (const std::string fault = fault_of(item.domain); !fault.empty()) throw refuse(fault);
  if (is_exact && item.tree) throw refuse(R"("=" marks an exact name, and "." or "*." a tree; write only one of them)");
  if (!is_exact && !item.tree) item.tree = tree_default == TreeDefault::all_names || model::is_registrable(item.domain);
  return item;
}

std::vector<WatchItem> parse_items(std::string_view text, std::string_view origin) {
  if (text.contains('\0')) {
    throw InvalidItem{fmt::format("{}: this is not UTF-8 text; save it as UTF-8, not as UTF-16", origin)};
  }
  std::vector<WatchItem> items;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    const std::string_view entry = unwrap(without_notes(line));
    if (entry.empty() || entry.starts_with('#')) continue;
    try {
      const WatchItem& item = items.emplace_back(parse_item(entry));
      if (!item.tree && !item.domain.contains('.')) {
        throw InvalidItem{fmt::format("\"{}\" has no dot; if it is a heading, put # before it", item.domain)};
      }
    } catch (const InvalidItem& error) {
      throw InvalidItem{fmt::format("{}:{}: {}", origin, number, error.what())};
    }
  }
  return items;
}

}  // namespace weir::watch
